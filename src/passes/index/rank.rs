//! What each pointer of the index is worth to the agent.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::view::View;
use crate::calendar::Day;
use crate::lexicon::index::shows;
use crate::memory::entries::Entry;
use crate::memory::kind::{Kind, Made};
use crate::outcome::Rule;
use crate::passes::stale::declaration::Declaration;
use crate::plan::draft::Draft;

/// This many of the best other pointers stay even while standing rules are packed.
const CURRENT_POINTERS: usize = 12;
const HALF_LIFE_DAYS: f64 = 30.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Ordinary,
    Current,
    /// Pinned, `user` and `feedback` notes.
    Standing,
}

/// The pointers of a tier, least valuable first.
pub fn ranked<'a>(draft: &Draft, view: &'a View, tier: Tier) -> Vec<&'a Entry> {
    let is_standing = |entry: &Entry| view.note_of(entry).is_some_and(|note| note.is_standing());
    let of_tier: Vec<&Entry> = view.pointers().filter(|entry| is_standing(entry) == (tier == Tier::Standing)).collect();
    let by_heading = |section: usize| {
        let shows = |sign, worth: f64| if shows(view.title(section), sign) { worth } else { 0.0 };
        shows(|signs| &signs.standing_headings, 0.6)
            + shows(|signs| &signs.current_headings, 0.3)
            + shows(|signs| &signs.spent_headings, -1.0)
    };
    let by_heading: Vec<f64> = (0..view.index.outline().sections.len()).map(by_heading).collect();
    let adopted: FxHashSet<&str> = draft
        .changes()
        .iter()
        .filter(|change| change.rule == Rule::AddPointer)
        .map(|change| change.files[1].as_str())
        .collect();
    let inbound = view.graph.inbound_counts();
    let valued = of_tier
        .into_par_iter()
        .with_min_len(64)
        .map(|entry| (by_heading[view.section_of(entry)] + value(draft, view, entry, &inbound, &adopted), entry));
    let mut valued: Vec<(f64, &Entry)> = valued.collect();
    valued.reverse();
    valued.sort_by(|a, b| a.0.total_cmp(&b.0));
    if tier == Tier::Ordinary {
        valued.truncate(valued.len().saturating_sub(CURRENT_POINTERS));
    }
    valued.into_iter().map(|(_, entry)| entry).collect()
}

/// `adopted` are the notes that the owner never indexed, which are worth less than those that they did.
fn value(draft: &Draft, view: &View, entry: &Entry, inbound: &[usize], adopted: &FxHashSet<&str>) -> f64 {
    let source = &view.index.text[entry.range.clone()];
    let worth = |holds: bool, worth: f64| if holds { worth } else { 0.0 };
    let by_text = worth(shows(&source[..source.floor_char_boundary(200)], |signs| &signs.priority_marks), 0.6);
    let is_dead = view.index.links()[entry.links.start].is_to_local_note(&view.index.text);
    let Some(id) = view.id_of(entry) else { return by_text - worth(is_dead, 1.0) };
    let note = &view.graph.notes[id];
    let age = draft.options.today.days_since(draft.evidence.last_touched(note)).max(0);
    let is_finished =
        note.kind == Kind::Project && Declaration::of(&draft.options.lexicon, draft.options.today, note).is_finished;
    by_text + 0.5_f64.powf(age as f64 / HALF_LIFE_DAYS) + 0.15 * (inbound[id] as f64).ln_1p()
        // Ages still rank notes whose half-life has run out.
        - age as f64 * 1e-4
        + worth(note.pinned, 10.0)
        + worth(note.kind == Kind::User, 2.0)
        + worth(note.made == Some(Made::Topic) && !is_passing(&view.name(entry)), 1.5)
        + worth(note.kind == Kind::Reference, 0.1)
        - worth(adopted.contains(note.path.as_str()), 0.8)
        - worth(is_finished, 5.0)
}

/// Whether a title is that of one day's work, rather than of a subject that will come up again.
pub fn is_passing(title: &str) -> bool {
    Day::find(title).is_some()
}
