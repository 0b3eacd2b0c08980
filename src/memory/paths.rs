//! Paths within a memory directory: relative, with `/` on every system.

use super::kind::Kind;

pub const ARCHIVE: &str = ".dream/archive/";

pub fn file_name(path: &str) -> &str {
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

/// The file name without `.md`.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.trim_suffix(".md")
}

/// The folder with its final `/`, or nothing at the top.
pub fn folder(path: &str) -> &str {
    &path[..path.len() - file_name(path).len()]
}

pub fn folders(path: &str) -> impl Iterator<Item = &str> {
    folder(path).split_terminator('/')
}

/// Where `target` leads from the file `source`, unless that is outside the directory.
pub fn join(source: &str, target: &str) -> Option<String> {
    let mut parts: Vec<&str> = folders(source).collect();
    for part in target.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The way from the file `source` to `target`.
pub fn relative(source: &str, target: &str) -> String {
    let shared = folders(source).zip(folders(target)).take_while(|(a, b)| a == b).count();
    "../".repeat(folders(source).count() - shared) + target.splitn(shared + 1, '/').last().unwrap_or(target)
}

/// Whether a stored path is one that dream could have written: inside the directory.
pub fn is_inside(path: &str) -> bool {
    std::path::Path::new(path).components().all(|part| matches!(part, std::path::Component::Normal(_)))
        && !path.is_empty()
}

/// The stem without the `feedback_` or like that most names open with.
pub fn subject(path: &str) -> &str {
    let stem = stem(path);
    let without = |kind: Kind| stem.strip_prefix(kind.name())?.strip_prefix(['_', '-']);
    Kind::TYPED.into_iter().find_map(without).unwrap_or(stem)
}

/// A file name for `title`, in its own script.
pub fn slug(title: &str) -> String {
    const LONGEST: usize = 40;
    let title = title.to_lowercase();
    let mut slug = String::new();
    for word in title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if slug.is_empty() {
            slug.extend(word.chars().take(LONGEST));
        } else if slug.chars().count() + word.chars().count() < LONGEST {
            slug = format!("{slug}-{word}");
        } else {
            break;
        }
    }
    if slug.is_empty() { "notes".to_owned() } else { slug }
}

/// `path`, then the same with `-2`, `-3` and so on.
pub fn numbered(path: &str) -> impl Iterator<Item = String> {
    let base = path.trim_suffix(".md");
    std::iter::once(path.to_owned()).chain((2..).map(move |number: usize| format!("{base}-{number}.md")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_and_join_are_inverse() {
        for (source, target, way) in
            [("a.md", "x/b.md", "x/b.md"), ("x/y/a.md", "x/z/b.md", "../z/b.md"), ("x/a.md", "x/b.md", "b.md")]
        {
            assert_eq!(relative(source, target), way);
            assert_eq!(join(source, way).unwrap(), target);
        }
        assert_eq!(join("a.md", "../outside.md"), None);
    }
}
