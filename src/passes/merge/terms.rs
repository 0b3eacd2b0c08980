//! A note's terms with their counts.
//!
//! Every word of every note passes through here, so terms are plain numbers in flat tables.

use std::cell::RefCell;

use crate::memory::note::Note;
use crate::memory::paths;
use crate::text::words;

/// With fewer terms, a body is a stub.
const FEWEST_TERMS: usize = 5;
/// What a term weighs for each number of times that a note has it.
pub const REPEATS: [f32; 8] = [0.0, 1.0, 1.69, 2.1, 2.39, 2.61, 2.79, 3.0];

/// A term's hash, with its count in one note in the low bits.
#[derive(Clone, Copy, Default)]
pub struct Counted(u32);

impl Counted {
    const COUNT: u32 = REPEATS.len() as u32 - 1;

    pub fn term(self) -> u32 {
        self.0 >> Self::COUNT.count_ones()
    }

    pub fn count(self) -> u32 {
        self.0 & Self::COUNT
    }
}

/// A set of terms with their counts, which is reused from note to note.
#[derive(Default)]
pub struct Tally {
    slots: Vec<Counted>,
    used: Vec<u32>,
}

impl Tally {
    pub fn reset(&mut self, most_terms: usize) {
        self.used.drain(..).for_each(|slot| self.slots[slot as usize] = Counted(0));
        let size = (most_terms * 2).max(4096).next_power_of_two();
        if size != self.slots.len() {
            self.slots = vec![Counted(0); size];
        }
    }

    fn slot(&self, term: u32) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = term as usize & mask;
        while (self.slots[slot].0 != 0) & (self.slots[slot].term() != term) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    pub fn count(&self, term: u32) -> u32 {
        self.slots[self.slot(term)].count()
    }

    pub fn add(&mut self, term: u32, times: u32) {
        let slot = self.slot(term);
        let count = self.slots[slot].count();
        self.slots[slot] = Counted(term << Counted::COUNT.count_ones() | (count + times).min(Counted::COUNT));
        // Without a branch, since whether a word is new cannot be guessed.
        self.used.push(slot as u32);
        self.used.truncate(self.used.len() - usize::from(count > 0));
    }
}

pub fn term_of(hash: u64) -> u32 {
    Counted(hash as u32).term()
}

/// A note's terms, which do not depend on any other note.
pub struct Terms {
    pub counted: Box<[Counted]>,
    /// The same for bodies that have the same words in the same order.
    pub body: u64,
}

impl Terms {
    pub fn of(note: &Note) -> Self {
        thread_local!(static TALLY: RefCell<Tally> = RefCell::default());
        TALLY.with_borrow_mut(|tally| {
            tally.reset(note.text.len() / 2 + note.path.len());
            let mut body = 0_u64;
            words::terms(note.body(), |hash| {
                body = body.rotate_left(5).wrapping_mul(3) ^ hash;
                tally.add(term_of(hash), 1);
            });
            let most = if tally.used.len() < FEWEST_TERMS { 0 } else { usize::MAX };
            // The name and description say what a note is about, so they count twice.
            for label in [paths::subject(&note.path), &note.get("description").unwrap_or_default()] {
                words::terms(label, |hash| tally.add(term_of(hash), 2));
            }
            Self { counted: tally.used.iter().take(most).map(|&slot| tally.slots[slot as usize]).collect(), body }
        })
    }
}
