//! The lines and files that dream writes itself.

use super::view::View;
use crate::markdown::frontmatter::quote;
use crate::markdown::{links, plain};
use crate::memory::entries::Shape;
use crate::memory::kind::{Kind, Made};
use crate::memory::note::Note;
use crate::memory::paths;
use crate::passes::dates;
use crate::plan::draft::Draft;
use crate::secrets;
use crate::text::splice::Splice;
use crate::text::{self, clip};

/// `- [Title](path) — hook`.
pub fn line(title: &str, path: &str, hook: &str) -> String {
    let link = links::to_markdown(title, path);
    if hook.is_empty() { format!("- {link}\n") } else { format!("- {link} — {hook}\n") }
}

/// `words` as they may be copied into an index: not a secret, nor a relative date that would lose its evidence.
pub fn quotable(draft: &Draft, words: &str, limit: usize) -> Option<String> {
    let words = &words[..words.floor_char_boundary(limit * 8)];
    // Either mark could close something that the owner left open, and hide all between.
    let clipped = clip(&plain(words).replace("-->", "→").replace("---", "—"), limit);
    let index = draft.memory.index().map_or("", |index| &index.text);
    (!clipped.is_empty() && !secrets::holds_any(words) && !dates::might_date(&draft.options.lexicon, &clipped, index))
        .then_some(clipped)
}

pub fn title_of(draft: &Draft, note: &Note) -> String {
    quotable(draft, &note.title(), 60).unwrap_or_else(|| plain(paths::stem(&note.path)))
}

/// The frontmatter of a file that dream makes.
pub fn frontmatter(path: &str, description: &str, kind: Kind, made: Made) -> String {
    format!(
        "---\nname: {}\ndescription: {}\nmetadata:\n  type: {}\n  dream: {}\n---\n\n",
        quote(paths::stem(path)),
        quote(description),
        kind.name(),
        made.name()
    )
}

/// `wanted` if it is free or is already dream's file of this kind; else the first numbered form that is.
pub fn own_path(draft: &Draft, wanted: &str, made: Made) -> String {
    let is_usable = |path: &String| {
        draft.note(path).map_or_else(
            || draft.free_path(path) == *path,
            |note| note.made == Some(made) && note.is_writable() && !note.pinned,
        )
    };
    paths::numbered(wanted).find(is_usable).unwrap_or_default()
}

/// What the index needs now that `path` has gained text.
pub enum Upkeep {
    Add(String),
    Refresh(Splice),
    Nothing,
}

/// A pointer to `path`, or a new hook for the one that is there, unless the owner has reworded it.
pub fn upkeep(draft: &Draft, view: &View, path: &str, title: &str, hook: &str) -> Upkeep {
    let Some(entry) = view.pointer_to(path) else { return Upkeep::Add(line(title, path, hook)) };
    let (old, file) = (entry.hook(&view.index), draft.note(path).map_or_default(|note| plain(&note.text)));
    let pieces: Vec<&str> =
        old.split([';', ',', '／', '、', '…']).map(str::trim).filter(|piece| !piece.is_empty()).collect();
    let is_generated =
        !pieces.is_empty() && pieces.iter().filter(|piece| file.contains(**piece)).count() * 3 >= pieces.len() * 2;
    if is_generated
        && old != hook
        && entry.shape == Shape::Block
        && !old.contains(['\n', '|'])
        && !view.index.is_kept(&entry.range)
    {
        Upkeep::Refresh(Splice::new(text::range_in(&view.index.text, old), hook))
    } else {
        Upkeep::Nothing
    }
}
