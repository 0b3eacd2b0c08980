//! Markdown tables, printed a row at a time because a row can take minutes.

#[derive(Default)]
pub struct Tables {
    header: &'static [&'static str],
}

impl Tables {
    /// Starts a new table if `header` differs from the last row's.
    pub fn row(&mut self, header: &'static [&'static str], cells: &[String]) {
        if std::mem::replace(&mut self.header, header) != header {
            println!("\n| {} |\n| --- |{}", header.join(" | "), " ---: |".repeat(header.len() - 1));
        }
        println!("| {} |", cells.join(" | "));
    }
}

pub fn time(seconds: f64) -> String {
    if seconds.abs() < 1.0 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

pub fn size(bytes: f64) -> String {
    format!("{:.1} MB", bytes / 1e6)
}

pub fn ratio(value: f64) -> String {
    format!("{value:.2}×")
}

/// An empty cell where a tool is missing.
pub fn optional(value: Option<f64>, show: fn(f64) -> String) -> String {
    value.map_or_default(show)
}
