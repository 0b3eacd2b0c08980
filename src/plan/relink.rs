//! Making links lead to a note's new place, and keeping them right in text that moves.

use std::ops::Range;

use crate::host::layout::Role;
use crate::markdown::links::{self, Form, Link};
use crate::markdown::references;
use crate::memory::graph::Graph;
use crate::memory::note::Note;
use crate::memory::paths;
use crate::text;
use crate::text::splice::{self, Splice};

/// Makes `link`, in `note`, lead to `path`. It keeps its form, title and anchor wherever it can.
pub fn retarget(graph: &Graph, note: &Note, link: &Link, path: &str) -> Splice {
    let way = paths::relative(&note.path, path);
    match link.form {
        Form::Markdown => Splice::new(link.target.clone(), links::destination(&way)),
        Form::Bare if links::can_be_bare(&way) => Splice::new(link.range.clone(), way),
        Form::Wiki if !path.starts_with(paths::ARCHIVE) => {
            Splice::new(link.target.clone(), wiki_name(graph, note, link, path))
        }
        Form::Bare | Form::Wiki => {
            let is_embed = note.text[..link.range.start].ends_with('!');
            let title = if link.form == Form::Bare { paths::stem(path) } else { &note.text[link.title.clone()] };
            Splice::new(
                link.range.start - usize::from(is_embed && link.form == Form::Wiki)..link.range.end,
                links::to_markdown(title, &way),
            )
        }
    }
}

/// A wiki link goes on naming the `name`, the stem or the path, whichever it named before.
fn wiki_name(graph: &Graph, note: &Note, link: &Link, path: &str) -> String {
    let old = link.target(&note.text);
    let target = graph.find(path);
    let was_by_stem =
        graph.resolve_name(&note.path, &old).is_some_and(|id| paths::stem(&graph.notes[id].path) == paths::stem(&old));
    let name = target
        .and_then(|id| graph.notes[id].get("name"))
        .filter(|name| !was_by_stem && !name.contains(['[', ']', '|', '#']));
    let leads_there = |name: &&str| !old.contains('/') && graph.resolve_name(&note.path, name) == target;
    let whole_path = path.trim_suffix(".md");
    name.as_deref().into_iter().chain([paths::stem(path)]).find(leads_there).unwrap_or(whole_path).to_owned()
}

/// `range` of `note`, with its relative links as they must be written in the file `destination`.
pub fn rebased(note: &Note, range: &Range<usize>, destination: &str) -> String {
    let source = &note.text[range.clone()];
    let changes_folder = paths::folder(&note.path) != paths::folder(destination);
    let is_relative = |link: &&Link| {
        let is_defined =
            || references::defined_label(&note.text[text::line_start(&note.text, link.range.start)..]).is_some();
        let is_path = changes_folder && (link.form == Form::Markdown || (link.form == Form::Bare && is_defined()));
        // A heading of the index stays there, where one of a merged note comes along.
        let is_anchor = link.target.is_empty()
            && note.role == Role::Index
            && references::anchor(&note.text, link.target.end).is_some();
        link.range.end <= range.end && (is_anchor || (is_path && links::is_relative(&note.text[link.target.clone()])))
    };
    let rebase = |link: &Link| {
        let target = if link.target.is_empty() { paths::file_name(&note.path).into() } else { link.target(&note.text) };
        let outside = || {
            paths::relative(destination, &note.path).trim_end_matches(paths::file_name(&note.path)).to_owned() + &target
        };
        let way = paths::join(&note.path, &target).map_or_else(outside, |path| paths::relative(destination, &path));
        Splice::new(link.target.start - range.start..link.target.end - range.start, links::destination(&way))
    };
    splice::apply(
        source,
        &note.links()[note.links_in(range)].iter().filter(is_relative).map(rebase).collect::<Vec<_>>(),
    )
}
