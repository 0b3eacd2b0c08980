//! Edits the owner's index so that every note is reachable and the host loads all of it.
//!
//! Compaction takes the gentlest steps that reach the target, and goes no further.

mod definitions;
pub mod demote;
mod hooks;
mod inline;
pub mod orphans;
mod pack;
pub mod place;
pub mod pointer;
mod profile;
mod rank;
mod sections;
mod shelf;
mod subjects;
mod view;

use self::rank::Tier;
use self::view::{Outlook, View};
use crate::host::layout::IndexStyle;
use crate::memory::Memory;
use crate::plan::draft::Draft;

#[derive(Default)]
pub struct Index {
    /// Once the index has reached the soft limit, it goes all the way to the target.
    must_compact: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    FoldHeadings,
    MoveSections,
    MoveStandingSections,
    Demote(Tier),
    Shorten,
    Pack,
    Gather,
    StripTitles,
}

/// A step does only what is needed once the steps that its outlook counts on have done all they can.
/// So lines that must leave anyway leave first, whole, and the rest is cut no more than it must be.
const STEPS: [(Step, Outlook); 15] = [
    (Step::FoldHeadings, Outlook::AsItIs),
    (Step::MoveSections, Outlook::AsItIs),
    (Step::Demote(Tier::Ordinary), Outlook::Shortened),
    (Step::Demote(Tier::Current), Outlook::Stripped),
    (Step::MoveStandingSections, Outlook::Stripped),
    (Step::Demote(Tier::Standing), Outlook::Stripped),
    (Step::Pack, Outlook::Shortened),
    (Step::Shorten, Outlook::AsItIs),
    // The outlooks are estimates. These go by the index as it is.
    (Step::Demote(Tier::Ordinary), Outlook::AsItIs),
    (Step::Pack, Outlook::AsItIs),
    (Step::StripTitles, Outlook::AsItIs),
    (Step::Gather, Outlook::AsItIs),
    (Step::Demote(Tier::Current), Outlook::AsItIs),
    (Step::MoveStandingSections, Outlook::AsItIs),
    (Step::Demote(Tier::Standing), Outlook::AsItIs),
];

/// A step is tried again while its estimate falls short.
const MOST_TRIES: usize = 16;

impl Index {
    pub fn run(&mut self, draft: &mut Draft) {
        if draft.memory.layout.describe().style == IndexStyle::Profile {
            return profile::compact(draft, &mut self.must_compact);
        }
        orphans::adopt(draft, |_| true);
        let is_full = |memory: &Memory| {
            memory.index().is_some_and(|index| memory.budget.soft().are_reached_by(memory.budget.size(&index.text)))
        };
        self.must_compact = self.must_compact || is_full(draft.original) || is_full(&draft.memory);
        if self.must_compact {
            compact(draft);
        }
    }
}

fn compact(draft: &mut Draft) {
    let mut view = View::of(draft);
    for (step, outlook) in STEPS {
        for _ in 0..MOST_TRIES {
            let is_needed = |view: &&View| !view.fits(view.size(Outlook::AsItIs)) && !view.fits(view.size(outlook));
            let Some(current) = view.as_ref().filter(is_needed) else { break };
            let revision = draft.revision();
            match step {
                Step::FoldHeadings => hooks::fold_headings(draft, current),
                Step::MoveSections => sections::move_out(draft, current, false, outlook),
                Step::MoveStandingSections => sections::move_out(draft, current, true, outlook),
                Step::Demote(tier) => demote::demote(draft, current, tier, outlook),
                Step::Shorten => hooks::shorten(draft, current),
                Step::Pack => pack::pack(draft, current, outlook),
                Step::Gather => pack::gather(draft, current),
                Step::StripTitles => pack::strip_titles(draft, current),
            }
            if draft.revision() == revision {
                break;
            }
            definitions::follow(draft, current);
            if step != Step::Demote(Tier::Standing) {
                pack::keep_standing_in_view(draft, current);
            }
            view = View::of(draft);
        }
    }
}
