//! Text and numbers as a message shows them.

/// `text` with one space for each run of white space, and none at its ends.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` on one line, cut to about `limit` characters, at a space where there is one.
pub fn clip(text: &str, limit: usize) -> String {
    let text = text.trim();
    let (head, ellipsis) = match text.char_indices().nth(limit) {
        None => (text, ""),
        Some((end, _)) => (&text[..text[..end].rfind(' ').filter(|&space| space > end / 2).unwrap_or(end)], "…"),
    };
    on_one_line(head) + ellipsis
}

/// `1 line`, `2 lines`.
pub fn count(number: usize, noun: &str) -> String {
    let number_text = thousands(number);
    match noun.strip_suffix("ry") {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number_text} {stem}ries"),
        None => format!("{number_text} {noun}s"),
    }
}

pub fn thousands(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", thousands(number / 1000), number % 1000) }
}
