//! Work on a note that need not be done again until the note changes.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::memory::note::Note;

/// Keyed by a note's address, which holding the note keeps from being reused.
pub struct Memo<T>(FxHashMap<usize, (Arc<Note>, Arc<T>)>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Send + Sync> Memo<T> {
    /// The value for each of `notes`, computing the missing ones in parallel.
    pub fn of(&mut self, notes: &[&Arc<Note>], compute: impl Fn(&Note) -> T + Sync) -> Vec<Arc<T>> {
        let key = |note: &Arc<Note>| Arc::as_ptr(note).addr();
        let missing: Vec<&Arc<Note>> = notes.iter().copied().filter(|note| !self.0.contains_key(&key(note))).collect();
        let computed: Vec<_> =
            missing.into_par_iter().map(|note| (key(note), (note.clone(), Arc::new(compute(note))))).collect();
        self.0.extend(computed);
        notes.iter().map(|note| self.0[&key(note)].1.clone()).collect()
    }
}

/// A note, and what was found in it.
pub type Finds<T> = (Arc<Note>, Arc<Vec<T>>);

impl<T: Send + Sync> Memo<Vec<T>> {
    /// Those of `notes` in which `find` finds anything.
    pub fn finds(&mut self, notes: &[&Arc<Note>], find: impl Fn(&Note) -> Vec<T> + Sync) -> Vec<Finds<T>> {
        let found = notes.iter().zip(self.of(notes, find)).filter(|(_, found)| !found.is_empty());
        found.map(|(&note, found)| (note.clone(), found)).collect()
    }
}
