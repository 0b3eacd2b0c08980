//! What can be wrong within one note.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::host::layout::{Layout, Role};
use crate::lexicon::index::shows;
use crate::memory::note::Note;
use crate::memory::tags;
use crate::outcome::{Finding, Rule};
use crate::secrets::Secret;
use crate::text::{self, range_in};
use crate::{markdown, secrets};

/// The host sees frontmatter only if it closes by this line.
const LAST_FRONTMATTER_LINE: usize = 30;
const LONGEST_SUMMARY: usize = 5;
const MOST_TAGS: usize = 8;

pub fn check(layout: Layout, note: &Note) -> Vec<Finding> {
    let leak = |secret: Secret| {
        Finding::new(
            Rule::Secret,
            &note.path,
            format!("holds what looks like a live {}; revoke it and remove it", secret.kind),
        )
        .at(note, &secret.range)
    };
    let mut findings: Vec<Finding> = secrets::find(&note.text).into_iter().map(leak).collect();
    match (layout, note.role) {
        (Layout::Claude | Layout::Subagent, Role::Topic) => {
            findings.extend(
                misread_frontmatter(note)
                    .map(|(range, problem)| Finding::new(Rule::Frontmatter, &note.path, problem).at(note, &range)),
            );
        }
        (Layout::Vault, Role::Log) => findings.extend(long_summary(note).into_iter().chain(many_tags(note))),
        _ => {}
    }
    findings
}

fn misread_frontmatter(note: &Note) -> Option<(Range<usize>, String)> {
    let source = &note.text;
    if note.front.body == 0 {
        let opening = source.trim_start().lines().next().filter(|line| line.trim_end() == "---")?;
        let has_keys = source[range_in(source, opening).end..]
            .trim_start()
            .split_once(':')
            .is_some_and(|(key, _)| ["name", "description", "type"].contains(&key));
        let problem = if source.starts_with("---") { "is never closed with `---`" } else { "does not open on line 1" };
        return has_keys
            .then(|| (range_in(source, opening), format!("its frontmatter {problem}, so the host does not see it")));
    }
    let yaml = &source[note.front.yaml.clone()];
    if text::count_newlines(yaml) + 2 > LAST_FRONTMATTER_LINE {
        return Some((
            0..3,
            format!("its frontmatter runs past line {LAST_FRONTMATTER_LINE}, so the host does not see it"),
        ));
    }
    if let Some(at) = yaml.find("---").map(|at| note.front.yaml.start + at) {
        return Some((at..at + 3, "the host ends the frontmatter at this `---`".to_owned()));
    }
    let values = || note.front.fields.iter().map(|field| (&source[field.key.clone()], &source[field.raw.clone()]));
    // The parser is slow beside the rest of a check, and plain one-line values cannot fail it.
    let is_plain = |value: &str| {
        !value.contains(['\n', '\t'])
            && !value.contains(": ")
            && !value.ends_with(':')
            && value.chars().next().is_none_or(char::is_alphanumeric)
    };
    let is_quoted = |value: &str| {
        value.len() > 1
            && value.starts_with('"')
            && value.ends_with('"')
            && !value[1..value.len() - 1].contains(['"', '\\', '\n'])
    };
    let is_simple = note.front.fields.len() == text::count_newlines(yaml)
        && !yaml.contains('\t')
        && values().all(|(_, value)| is_plain(value) || is_quoted(value));
    if !is_simple && let Some(error) = saphyr_parser::Parser::new_from_str(yaml).find_map(Result::err) {
        let line =
            text::lines(yaml).nth(error.marker().line().saturating_sub(1)).map_or(yaml, |(_, line)| line.trim_end());
        return Some((
            range_in(source, line),
            format!("its frontmatter is not valid YAML ({}); put the value in double quotes", error.info()),
        ));
    }
    let (key, value) = values().find(|(key, value)| {
        ["name", "description"].contains(key) && !value.starts_with(['"', '\'', '|', '>']) && value.contains(" #")
    })?;
    Some((
        range_in(source, &value[value.find(" #")? + 1..]),
        format!("YAML cuts its `{key}` at ` #`; put the value in double quotes"),
    ))
}

fn long_summary(note: &Note) -> Option<Finding> {
    let is_title = |line: &&str| line.starts_with('#') || markdown::is_label(line);
    let mut lines = note.body().lines();
    let title = lines.find(|line| is_title(line) && shows(line, |signs| &signs.summary_headings))?;
    let length = lines.take_while(|line| !is_title(line)).filter(|line| line.contains(char::is_alphanumeric)).count();
    let message = format!("its summary has {length} lines; keep it to {LONGEST_SUMMARY}");
    (length > LONGEST_SUMMARY)
        .then(|| Finding::new(Rule::SummaryLength, &note.path, message).at(note, &range_in(&note.text, title)))
}

fn many_tags(note: &Note) -> Option<Finding> {
    let found = tags::find(note);
    let distinct = found.iter().map(|tag| tags::name(note, tag)).collect::<BTreeSet<_>>().len();
    let message = format!("has {distinct} tags; keep to {MOST_TAGS}");
    found
        .last()
        .filter(|_| distinct > MOST_TAGS)
        .map(|last| Finding::new(Rule::TooManyTags, &note.path, message).at(note, last))
}
