//! Every way in which a note names another file.
//!
//! An agent follows `[a](my file.md)` and a name in backticks, though neither is a link to a
//! Markdown parser. So this scans the raw text, in one pass.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use percent_encoding::percent_decode_str;

use crate::text::{is_hiragana, range_in};

/// A longer title or destination is not taken for a link, which keeps the scan linear.
const LONGEST_PART: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `[title](path.md)`, to a file or a URL.
    Markdown,
    /// `[[name]]`, `[[name#heading|title]]`.
    Wiki,
    /// `path.md` in running text, in backticks or in a link definition.
    Bare,
}

#[derive(Clone, Debug)]
pub struct Link {
    pub form: Form,
    pub range: Range<usize>,
    pub title: Range<usize>,
    /// The path or name, without an anchor.
    pub target: Range<usize>,
}

impl Link {
    pub fn target<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let target = &text[self.target.clone()];
        match self.form {
            Form::Markdown if target.contains('%') => percent_decode_str(target).decode_utf8_lossy(),
            _ => target.into(),
        }
    }

    /// Whether this is a Markdown link to a Markdown file, by a relative path.
    pub fn is_to_local_note(&self, text: &str) -> bool {
        let target = &text[self.target.clone()];
        self.form == Form::Markdown && target.ends_with(".md") && is_relative(target)
    }
}

pub fn is_relative(target: &str) -> bool {
    !target.is_empty() && !target.starts_with(['/', '~', '$']) && !target.contains(':')
}

/// The links of `text`, in order and disjoint.
pub fn scan(text: &str) -> Vec<Link> {
    let bracketed = scan_brackets(text);
    let mut links = Vec::with_capacity(bracketed.len());
    let mut scanned = 0;
    for link in bracketed {
        scan_bare(text, scanned..link.range.start, &mut links);
        scanned = link.range.end;
        links.push(link);
    }
    scan_bare(text, scanned..text.len(), &mut links);
    links
}

fn scan_brackets(text: &str) -> Vec<Link> {
    let bytes = text.as_bytes();
    let mut links: Vec<Link> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for at in memchr::memchr2_iter(b'[', b']', bytes) {
        if links.last().is_some_and(|link| at < link.range.end)
            || (at > 0 && bytes[at - 1] == b'\\' && bytes.get(at + 1) != Some(&b']'))
        {
            continue;
        }
        if bytes[at] == b'[' {
            open.push(at);
            continue;
        }
        let start = open.pop().filter(|start| at - start <= LONGEST_PART);
        let link = match (start, bytes.get(at + 1)) {
            (Some(start), Some(b']')) if start > 0 && open.last() == Some(&(start - 1)) => {
                wiki(text, start - 1..at + 2)
            }
            (Some(start), Some(b'(')) if !text[start..at].contains("\n\n") => markdown(text, start, at),
            _ => None,
        };
        if let Some(link) = link {
            open.clear();
            links.push(link);
        }
    }
    links
}

fn wiki(text: &str, range: Range<usize>) -> Option<Link> {
    let inner = &text[range.start + 2..range.end - 2];
    let (destination, title) = inner.split_once('|').unwrap_or((inner, inner));
    let target = destination.split('#').next()?.trim_end_matches('\\').trim();
    (!target.is_empty() && !inner.contains(['\n', '[', ']'])).then(|| Link {
        form: Form::Wiki,
        range,
        title: range_in(text, title),
        target: range_in(text, target),
    })
}

fn markdown(text: &str, start: usize, title_end: usize) -> Option<Link> {
    let rest = &text[title_end + 2..];
    let mut depth = 0;
    let mut candidates = rest.bytes().take(LONGEST_PART).take_while(|&byte| byte != b'\n');
    let length = candidates.position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        !(0..4).contains(&depth)
    })?;
    if depth >= 0 {
        return None;
    }
    let inner = rest[..length].trim();
    let destination = match inner.strip_prefix('<') {
        Some(enclosed) => enclosed.split('>').next()?,
        None if inner.contains('"') => inner.split(" \"").next()?,
        None => inner,
    };
    let target = range_in(text, destination.split('#').next()?);
    Some(Link { form: Form::Markdown, range: start..title_end + length + 3, title: start + 1..title_end, target })
}

fn scan_bare(text: &str, within: Range<usize>, links: &mut Vec<Link>) {
    static SUFFIX: LazyLock<Finder> = LazyLock::new(|| Finder::new(".md"));
    let mut floor = within.start;
    for found in SUFFIX.find_iter(text[within.clone()].as_bytes()) {
        let (dot, end) = (within.start + found, within.start + found + 3);
        let before = &text[std::mem::replace(&mut floor, end)..dot];
        if text[end..].starts_with(|c: char| c.is_ascii_alphanumeric()) {
            continue;
        }
        let is_name = |c: char| c.is_alphanumeric() || "_-./~\u{3099}\u{309A}".contains(c);
        let mut name = &before[before.trim_end_matches(is_name).len()..];
        // Japanese puts no space before a file name: 詳細はsetup.md.
        let ascii_tail = &name[name.trim_end_matches(|c: char| c.is_ascii()).len()..];
        if ascii_tail.starts_with(|c: char| c.is_ascii_alphabetic())
            && name[..name.len() - ascii_tail.len()].ends_with(is_hiragana)
        {
            name = ascii_tail;
        }
        if !name.is_empty() && !name.starts_with("//") && name.len() <= LONGEST_PART {
            let range = dot - name.len()..end;
            links.push(Link { form: Form::Bare, title: range.clone(), target: range.clone(), range });
        }
    }
}

/// `path` as the destination of a Markdown link.
pub fn destination(path: &str) -> String {
    let escape = |c: char| match c {
        ' ' | '(' | ')' | '<' | '>' | '#' | '%' | '"' | ':' | '\\' | '\0'..='\x1F' => format!("%{:02X}", u32::from(c)),
        _ => c.to_string(),
    };
    path.chars().map(escape).collect()
}

pub fn to_markdown(title: &str, path: &str) -> String {
    format!("[{title}]({})", destination(path))
}

/// Whether `path` is read as a link when it stands alone.
pub fn can_be_bare(path: &str) -> bool {
    matches!(scan(path).as_slice(), [link] if link.range == (0..path.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn targets(text: &str) -> Vec<String> {
        scan(text).iter().map(|link| link.target(text).into_owned()).collect()
    }

    #[test]
    fn reads_every_form() {
        let text = "[a [b]](x.md#top), [c](my file (1).md \"t\") [d](<p q.md>) [e](r%20s.md)\n\
                    ![[w#h|alias]] `dir/code.md` 詳細はsetup.mdにある https://e.org/no.md not.mdx";
        assert_eq!(targets(text), ["x.md", "my file (1).md", "p q.md", "r s.md", "w", "dir/code.md", "setup.md"]);
    }

    #[test]
    fn a_written_link_reads_back() {
        let path = "a b/傘 (1) #2 100%.md";
        assert_eq!(targets(&to_markdown("t", path)), [path]);
    }
}
