//! The passes. Each edits the draft and records why; none touches the disk.

pub mod dates;
mod digest;
pub mod index;
pub mod merge;
pub mod stale;

use std::collections::BTreeSet;

use crate::error::Result;
use crate::memory::graph::Graph;
use crate::outcome::{Pass, Request};
use crate::plan::draft::Draft;

/// What the passes remember from round to round.
#[derive(Default)]
pub struct Passes {
    dates: dates::Dates,
    merge: merge::Merge,
    stale: stale::Stale,
    index: index::Index,
}

impl Passes {
    /// Does the reading that each of the `selected` passes opens with, side by side.
    pub fn prepared(draft: &mut Draft, selected: &[Pass]) -> Self {
        let mut passes = Self::default();
        let Self { dates, merge, stale, .. } = &mut passes;
        let (memory, options) = (&draft.memory, draft.options);
        let graph = rayon::in_place_scope(|scope| {
            for (pass, prepare) in [
                (Pass::Merge, Box::new(|| merge.prepare(memory)) as Box<dyn FnOnce() + Send>),
                (Pass::Stale, Box::new(|| drop(stale.declarations(memory, options)))),
                (Pass::Dates, Box::new(|| drop(dates.judge(memory, options)))),
            ] {
                if selected.contains(&pass) {
                    scope.spawn(|_| prepare());
                }
            }
            Graph::new(memory)
        });
        draft.start_from(graph);
        passes
    }

    pub fn run(&mut self, pass: Pass, draft: &mut Draft) {
        match pass {
            Pass::Dates => self.dates.run(draft),
            Pass::Merge => self.merge.run(draft),
            Pass::Stale => self.stale.run(draft),
            Pass::Index => self.index.run(draft),
            Pass::Digest => digest::run(draft),
        }
    }
}

pub fn fulfil(draft: &mut Draft, request: &Request) -> Result<()> {
    // Dates go first here too, since moving a line destroys the evidence for its date.
    if let Request::Merge(a, b) = request {
        draft.pass = Pass::Dates;
        dates::rewrite_in(draft, &[a.as_str(), b.as_str()]);
    }
    draft.pass = if matches!(request, Request::Merge(..)) { Pass::Merge } else { Pass::Stale };
    let graph = draft.graph();
    let were_orphans: BTreeSet<&str> =
        draft.memory.orphans(&graph).into_iter().map(|id| graph.notes[id].path.as_str()).collect();
    match request {
        Request::Merge(a, b) => merge::on_request(draft, a, b)?,
        Request::Archive(path) => stale::request::archive(draft, path)?,
        Request::Restore(path) => stale::request::restore(draft, path)?,
    }
    index::orphans::adopt(draft, |note| !were_orphans.contains(note.path.as_str()));
    Ok(())
}
