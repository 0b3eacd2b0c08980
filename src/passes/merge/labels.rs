//! The aliases and tags of a merged note are those of both.

use crate::memory::note::Note;
use crate::text::splice::Splice;
use crate::text::{self, range_in};

/// The items of a YAML list, in either style.
fn items<'a>(note: &'a Note, key: &str) -> Vec<&'a str> {
    let raw = note.front.field(&note.text, key).map_or("", |field| &note.text[field.raw.clone()]);
    let parts = raw.split([',', '\n', '[', ']']).map(|item| item.trim().trim_start_matches("- ").trim_start());
    parts.filter(|item| !item.is_empty()).collect()
}

pub fn splices(ours: &Note, theirs: &Note) -> Vec<Splice> {
    let gain = |key: &str| {
        let own = items(ours, key);
        let new: Vec<&str> = items(theirs, key).into_iter().filter(|item| !own.contains(item)).collect();
        if new.is_empty() || ours.front.body == 0 {
            return None;
        }
        let Some(field) = ours.front.field(&ours.text, key) else {
            return Some(Splice::insert(ours.front.yaml.end, format!("{key}: [{}]\n", new.join(", "))));
        };
        let last = own.last().map(|last| range_in(&ours.text, last));
        let bullet = last.as_ref().map(|last| &ours.text[text::line_start(&ours.text, last.start)..last.start]);
        Some(match last.zip(bullet.filter(|bullet| bullet.trim() == "-")) {
            Some((last, bullet)) => {
                Splice::insert(last.end, new.iter().flat_map(|item| ["\n", bullet, item]).collect::<String>())
            }
            None => Splice::new(field.key.end..field.raw.end, format!(": [{}]", [own, new].concat().join(", "))),
        })
    };
    ["aliases", "tags"].into_iter().filter_map(gain).collect()
}
