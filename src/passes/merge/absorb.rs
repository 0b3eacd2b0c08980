//! The edits by which a note gains what its twin adds, each under its own heading.

use std::ops::Range;

use super::align::{Alignment, Side, Unit};
use super::sentence::Relation;
use crate::markdown;
use crate::markdown::outline::Kind;
use crate::plan::relink::rebased;
use crate::text::splice::Splice;
use crate::text::words::essence;
use crate::text::{self, is_unspaced};

/// Where their next new block goes.
#[derive(Clone, Copy)]
struct Cursor {
    /// Our block that it follows, or none for the end of the note.
    after: Option<usize>,
    /// The kind of what stands just before, which may be one of their blocks.
    previous: Option<Kind>,
}

/// Splices into our note, in their order.
pub fn splices(alignment: &Alignment) -> Vec<Splice> {
    let Alignment { ours, theirs, .. } = alignment;
    let (our_outline, their_outline) = (ours.note.outline(), theirs.note.outline());
    let carried = |range: &Range<usize>| rebased(theirs.note, range, &ours.note.path);
    let after_block = |block: usize| Cursor { after: Some(block), previous: Some(our_outline.blocks[block].kind) };
    let end_of = |section: usize| our_outline.sections[section].blocks.clone().last().map(after_block);
    let at_end = Cursor { after: None, previous: None };
    let top = end_of(usize::from(our_outline.sections.len() > 1 && our_outline.is_top(1))).unwrap_or(at_end);
    let our_titles: Vec<String> =
        (0..our_outline.sections.len()).map(|section| essence(our_outline.title(&ours.note.text, section))).collect();
    // What goes at the end follows what is added to our last section.
    let (mut splices, mut appended) = (super::labels::splices(ours.note, theirs.note), Vec::new());
    let mut cursor = top;
    for (at, block) in their_outline.blocks.iter().enumerate() {
        let units = theirs.units_of(at);
        let mut added = carried(&block.range);
        if block.kind == Kind::Heading {
            let title = essence(their_outline.title(&theirs.note.text, block.section));
            let within_ours =
                || our_titles.iter().position(|ours| ours.contains(&title) && their_outline.is_top(block.section));
            if let Some(section) = our_titles.iter().position(|ours| *ours == title).or_else(within_ours) {
                cursor = end_of(section).unwrap_or(top);
                continue;
            }
            if added.starts_with("# ") && !our_outline.blocks.is_empty() {
                added.insert(0, '#');
            }
            // Their heading over text that we have too goes above our copy of it.
            let body = their_outline.body(block.section);
            if let Some((partner, _)) = body
                .flat_map(|block| theirs.units_of(block))
                .find(|unit| unit.is_echoed())
                .and_then(|unit| unit.partner)
            {
                let block = ours.units[partner].block;
                let first = our_outline.table_head(block).unwrap_or(block);
                splices
                    .push(Splice::insert(our_outline.blocks[first].range.start, format!("{}\n\n", added.trim_end())));
                cursor = after_block(block);
                continue;
            }
            cursor = at_end;
        } else if let Some((partner, _)) = units.iter().rfind(|unit| unit.is_echoed()).and_then(|unit| unit.partner) {
            cursor = after_block(ours.units[partner].block);
            if let Some(within) = within_blocks(ours, theirs, units, &carried) {
                splices.extend(within);
                continue;
            }
        } else if block.kind == Kind::Rule || ours.note.text.contains(added.trim()) && units.is_empty() {
            continue;
        } else if let Some((partner, _)) =
            units.last().filter(|unit| theirs.tells_the_reason(unit)).and_then(|unit| unit.partner)
        {
            cursor = after_block(ours.units[partner].block);
        }
        // Nothing but a row may split a table, and nothing but an item a list.
        while let Some(next) = cursor.after.map(|block| block + 1).filter(|&next| {
            our_outline.blocks.get(next).is_some_and(|next| {
                next.kind != block.kind
                    && matches!(next.kind, Kind::Row | Kind::Item)
                    && Some(next.kind) == cursor.previous
            })
        }) {
            cursor = after_block(next);
        }
        let continues = matches!(
            (cursor.previous, block.kind),
            (Some(Kind::Item), Kind::Item) | (Some(Kind::Row | Kind::TableHead), Kind::Row)
        );
        let lines = format!("{}{}\n", if continues { "" } else { "\n" }, added.trim_end());
        match cursor.after {
            Some(block) => splices.push(Splice::insert(our_outline.blocks[block].range.end, lines)),
            None => appended.push(Splice::insert(ours.note.text.len(), lines)),
        }
        cursor.previous = Some(block.kind);
    }
    splices.extend(appended);
    splices
}

/// For a block that we have in part: the edits to our sentences. Nothing if it must be added whole.
fn within_blocks(
    ours: &Side,
    theirs: &Side,
    units: &[Unit],
    carried: &dyn Fn(&Range<usize>) -> String,
) -> Option<Vec<Splice>> {
    let our_unit = |unit: &Unit| unit.partner.filter(|_| unit.is_echoed()).map(|(partner, _)| &ours.units[partner]);
    let mut anchor = units.iter().find_map(our_unit)?.range.start;
    let mut is_after_sentence = false;
    let mut splices = Vec::new();
    for unit in units {
        let sentence = carried(&unit.range);
        if let Some(twin) = our_unit(unit) {
            (anchor, is_after_sentence) = (twin.range.end, true);
            if unit.partner.is_some_and(|(_, relation)| relation == Relation::TheirsAdds) {
                splices.push(Splice::new(twin.range.clone(), sentence));
            }
            continue;
        }
        let line = &theirs.note.text[text::line_start(&theirs.note.text, unit.range.start)..unit.range.start];
        let opens_item = !text::splice::is_blank(line) && markdown::strip_marker(line).is_empty();
        let gap = if sentence.starts_with(is_unspaced) { "" } else { " " };
        splices.push(match (is_after_sentence, opens_item) {
            (true, true) => Splice::insert(text::line_end(&ours.note.text, anchor), format!("{line}{sentence}\n")),
            (true, false) => Splice::insert(anchor, format!("{gap}{sentence}")),
            (false, _) if sentence.starts_with("**") => return None,
            (false, _) => Splice::insert(anchor, format!("{sentence}{gap}")),
        });
    }
    let touches_kept =
        splices.iter().any(|splice| ours.note.is_kept(&(splice.range.start.saturating_sub(1)..splice.range.end)));
    (!touches_kept).then_some(splices)
}

impl Side<'_> {
    fn units_of(&self, block: usize) -> &[Unit] {
        &self.units[self.units.partition_point(|unit| unit.block < block)
            ..self.units.partition_point(|unit| unit.block <= block)]
    }
}
