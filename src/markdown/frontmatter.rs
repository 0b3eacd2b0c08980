//! Frontmatter, read line by line so that invalid YAML still gives its values.
//!
//! Keys count at the top level and under `metadata`. Nothing is ever serialised again.

use std::borrow::Cow;
use std::ops::Range;

use crate::text::{self, range_in};

#[derive(Clone, Debug, Default)]
pub struct Frontmatter {
    /// The lines between the two `---`.
    pub yaml: Range<usize>,
    /// Where the body starts: 0 without frontmatter.
    pub body: usize,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: Range<usize>,
    /// The value with its quotes and continuation lines.
    pub raw: Range<usize>,
}

impl Frontmatter {
    pub fn parse(text: &str) -> Self {
        let mut lines = text::lines(text);
        let Some((_, opening)) = lines.next().filter(|(_, line)| line.trim_end() == "---") else {
            return Self::default();
        };
        let mut fields: Vec<Field> = Vec::new();
        let mut in_metadata = false;
        let mut key_indent = 0;
        for (start, line) in lines {
            let content = line.trim();
            let indent = line.len() - line.trim_start().len();
            if content == "---" && indent == 0 {
                return Self { yaml: opening.len()..start, body: start + line.len(), fields };
            }
            let opens_metadata = in_metadata && key_indent == 0;
            let is_key_level = indent <= key_indent || opens_metadata;
            match content.split_once(':').filter(|(key, _)| is_key_level && is_key(key)) {
                Some((key, value)) => {
                    in_metadata = if indent == 0 { key == "metadata" } else { in_metadata };
                    key_indent = indent;
                    fields.push(Field { key: range_in(text, key), raw: range_in(text, value.trim_start()) });
                }
                None if content.is_empty() || (indent == 0 && content.starts_with('#')) => {}
                None => {
                    if let Some(field) = fields.last_mut() {
                        field.raw.end = range_in(text, content).end;
                    }
                }
            }
        }
        Self::default()
    }

    pub fn field(&self, text: &str, key: &str) -> Option<&Field> {
        self.fields
            .iter()
            .find(|field| field.key.len() == key.len() && text.as_bytes()[field.key.clone()] == *key.as_bytes())
    }

    /// The value of `key`, if it is not empty.
    pub fn get<'a>(&self, text: &'a str, key: &str) -> Option<Cow<'a, str>> {
        let field = self.field(text, key)?;
        let range = field.inner(text);
        let inner = &text[range.clone()];
        let mut value = Cow::from(inner);
        if inner.contains('\n') {
            value = text::on_one_line(inner).into();
        }
        match text[..range.start].chars().next_back() {
            Some('"') if value.contains('\\') => value = value.replace("\\\"", "\"").replace("\\\\", "\\").into(),
            Some('\'') if value.contains("''") => value = value.replace("''", "'").into(),
            _ => {}
        }
        (!value.is_empty()).then_some(value)
    }
}

impl Field {
    /// The value without its quotes or block indicator.
    pub fn inner(&self, text: &str) -> Range<usize> {
        let raw = text[self.raw.clone()].trim_start();
        let unquoted = ['"', '\''].iter().find_map(|&quote| raw.strip_circumfix(quote, quote));
        let block = || raw.strip_prefix(['|', '>'])?.split_once('\n').filter(|(head, _)| head.trim().len() <= 2);
        range_in(text, unquoted.or_else(|| block().map(|(_, rest)| rest.trim_start())).unwrap_or(raw))
    }
}

fn is_key(key: &str) -> bool {
    !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-')
}

/// `value` as a YAML scalar, for a file that dream creates.
pub fn quote(value: &str) -> String {
    // Every JSON string is a double-quoted YAML scalar. The host ends frontmatter at any `---`.
    serde_json::Value::from(value.replace("---", "—")).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get(text: &str, key: &str) -> Option<String> {
        Frontmatter::parse(text).get(text, key).map(Cow::into_owned)
    }

    #[test]
    fn invalid_yaml_gives_its_values() {
        let text =
            "---\r\ndescription: fix: PR #762 `done`\r\nmetadata:\r\n  type: feedback\r\n  pinned: true\r\n---\r\nbody";
        assert_eq!(get(text, "description").unwrap(), "fix: PR #762 `done`");
        assert_eq!(get(text, "type").unwrap(), "feedback");
        assert_eq!(get(text, "pinned").unwrap(), "true");
        assert_eq!(&text[Frontmatter::parse(text).body..], "body");
    }

    #[test]
    fn quotes_and_blocks_are_unwrapped() {
        assert_eq!(get("---\na: \"say \\\"hi\\\"\"\n---\n", "a").unwrap(), "say \"hi\"");
        assert_eq!(get("---\na: >-\n  one\n  type: two\nb: c\n---\n", "a").unwrap(), "one type: two");
        assert_eq!(get("---\nother:\n  type: nested\n---\n", "type"), None);
        assert_eq!(get("---\na: unclosed\n", "a"), None);
    }
}
