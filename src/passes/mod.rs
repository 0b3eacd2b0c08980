//! The passes. Each edits the draft and records why; none touches the disk.

pub mod dates;
mod digest;
pub mod index;
pub mod merge;
pub mod request;
pub mod stale;

use crate::memory::Memory;
use crate::memory::graph::Graph;
use crate::outcome::Pass;
use crate::plan::Options;
use crate::plan::draft::Draft;

/// What the passes remember from round to round.
#[derive(Default)]
pub struct Passes {
    readers: Readers,
    index: index::Index,
}

/// The passes that open by reading every note, and remember what they have read.
#[derive(Default)]
struct Readers {
    selected: Vec<Pass>,
    dates: dates::Dates,
    merge: merge::Merge,
    stale: stale::Stale,
}

impl Passes {
    /// Does the reading that each of the `selected` passes opens with, side by side.
    pub fn prepared(draft: &mut Draft, selected: &[Pass]) -> Self {
        let mut passes =
            Self { readers: Readers { selected: selected.to_vec(), ..Readers::default() }, ..Self::default() };
        let graph = draft.graph();
        passes.readers.read_while(&draft.memory, &graph, draft.options, || {
            if selected.iter().any(|pass| matches!(pass, Pass::Merge | Pass::Stale | Pass::Index)) {
                graph.index.into_iter().for_each(|index| _ = graph.notes[index].entries());
                graph.resolve_all();
            }
        });
        passes
    }

    pub fn run(&mut self, pass: Pass, draft: &mut Draft) {
        let Self { readers, index } = self;
        match pass {
            Pass::Dates => readers.dates.run(draft),
            Pass::Merge => readers.merge.run(draft),
            Pass::Stale => readers.stale.run(draft),
            // It mostly needs one thread and leaves the topics alone, so the others can read for the next round.
            Pass::Index => {
                readers.read_while(&draft.memory.clone(), &draft.graph(), draft.options, || index.run(draft))
            }
            Pass::Digest => digest::run(draft),
        }
    }
}

impl Readers {
    fn read_while(&mut self, memory: &Memory, graph: &Graph, options: &Options, work: impl FnOnce()) {
        let Self { selected, dates, merge, stale } = self;
        rayon::in_place_scope(|scope| {
            for (pass, read) in [
                (Pass::Merge, Box::new(|| merge.prepare(memory, graph)) as Box<dyn FnOnce() + Send>),
                (Pass::Stale, Box::new(|| drop(stale.declarations(memory, options)))),
                (Pass::Dates, Box::new(|| drop(dates.judge(memory, options)))),
            ] {
                if selected.contains(&pass) {
                    scope.spawn(|_| read());
                }
            }
            work();
        });
    }
}
