//! Link and footnote definitions follow the text that uses them.

use super::place;
use super::view::View;
use crate::markdown::references::{definitions, uses};
use crate::memory::note::Note;
use crate::plan::draft::Draft;
use crate::plan::relink::rebased;
use crate::text::splice::remove_lines;

/// Gives each file that has just gained text from the index the definitions which that text needs,
/// and takes from the index those that only that text used.
pub fn follow(draft: &mut Draft, before: &View) {
    let defined = definitions(&before.index.text);
    let has_gained = |note: &&std::sync::Arc<Note>| {
        note.made.is_some() && before.graph.find(&note.path).is_none_or(|id| before.graph.notes[id].text != note.text)
    };
    let gainers: Vec<_> =
        if defined.is_empty() { Vec::new() } else { draft.memory.live().filter(has_gained).cloned().collect() };
    let mut carried = Vec::new();
    for note in gainers {
        let own = definitions(&note.text);
        let needed = defined.iter().filter(|(label, _)| uses(&note.text, label));
        carried.extend(needed.clone().map(|(label, _)| *label));
        let missing = needed.filter(|(label, _)| own.iter().all(|(other, _)| other != label));
        let lines: String =
            missing.map(|(_, line)| format!("{}\n", rebased(&before.index, line, &note.path).trim_end())).collect();
        draft.splice(&note, Vec::from_iter((!lines.is_empty()).then(|| place::at_end(&note, &lines))));
    }
    if let Some(index) = draft.editable_index().filter(|_| !carried.is_empty()) {
        let spare = definitions(&index.text)
            .into_iter()
            .filter(|(label, _)| carried.contains(label) && !uses(&index.text, label));
        draft.splice(&index, remove_lines(&index.text, &spare.map(|(_, line)| line).collect::<Vec<_>>()));
    }
}
