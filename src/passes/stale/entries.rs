//! Inline bullets and sections of the index that declare themselves withdrawn.

use std::ops::Range;

use super::declaration::{Statement, mentions};
use crate::host::layout::IndexStyle;
use crate::lexicon::stale::Says;
use crate::markdown::outline::Kind;
use crate::markdown::{plain, strip_marker};
use crate::outcome::{Change, Rule};
use crate::plan::draft::Draft;
use crate::text::splice::remove_lines;
use crate::text::{self, clip};

const REASON: &str = "declares itself withdrawn";

pub fn drop_withdrawn(draft: &mut Draft) {
    let Some(index) = draft.editable_index().filter(|_| draft.memory.layout.describe().style != IndexStyle::Profile)
    else {
        return;
    };
    let (outline, lexicon) = (index.outline(), &draft.options.lexicon);
    let pointers: Vec<Range<usize>> = text::coalesce(
        index.entries().iter().filter(|entry| entry.is_pointer).map(|entry| entry.range.clone()).collect(),
    );
    let mut dropped: Vec<Range<usize>> = Vec::new();
    for block in &outline.blocks {
        let range = match block.kind {
            Kind::Item if !text::overlaps(&pointers, &block.range) => block.range.clone(),
            Kind::Heading if !outline.is_top(block.section) => outline.span(outline.subtree(block.section)),
            _ => continue,
        };
        let source = &index.text[range.clone()];
        let opening = strip_marker(source.lines().next().unwrap_or(source));
        let declares = |text: &str| Statement::of(lexicon, text).withdraws(lexicon, draft.options.today);
        // The mark may also close a heading, "Deploys (SUPERSEDED)", or follow what is struck out.
        let closing = opening
            .trim_end()
            .strip_suffix([')', '）', ']', '】'])
            .and_then(|rest| rest.rfind(['(', '（', '[', '【']))
            .map(|at| &opening[at..]);
        let after_strike = opening.strip_prefix("~~").and_then(|rest| rest.split_once("~~")).map(|(_, rest)| rest);
        // A heading that is only the word heads a list of things to avoid, which is knowledge.
        let is_bare_heading = block.kind == Kind::Heading && !opening.contains([' ', ':', '：', '】', '(', '（']);
        let is_withdrawn = (declares(opening) && !is_bare_heading)
            || closing.filter(|_| block.kind == Kind::Heading).or(after_strike).is_some_and(declares);
        let is_free = || {
            dropped.last().is_none_or(|last| last.end <= range.start)
                && !text::overlaps(&pointers, &range)
                && !index.is_kept(&range)
        };
        if is_withdrawn && is_free() && !mentions(lexicon, source, Says::StillHolds) {
            let message = format!("\"{}\" {REASON}", clip(&plain(opening), 60));
            let change = Change::new(Rule::DropEntry, &index.path, source, message).replacing(&index, &range, "");
            if draft.accepts(&change) && draft.may_drop_from(&index) {
                draft.record(change);
                dropped.push(range);
            }
        }
    }
    draft.keep_dropped(&index, dropped.iter().map(|range| (range.clone(), Rule::DropEntry, format!("it {REASON}"))));
    draft.splice(&index, remove_lines(&index.text, &dropped));
}
