//! What a plan is asked for.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::calendar::{Day, Weekday};
use crate::evidence::previous_run::PreviousRun;
use crate::lexicon::{Lexicon, UserWords};
use crate::outcome::{Levels, Pass, Request};

#[derive(Clone, Debug)]
pub struct Options {
    pub today: Day,
    pub written_on: Option<Day>,
    pub passes: Vec<Pass>,
    pub stale_after: Option<u32>,
    /// Whether `stale_after` may take any share of the notes.
    pub confirmed: bool,
    pub week_start: Weekday,
    pub levels: Levels,
    /// The ids of changes and findings to leave out.
    pub declined: BTreeSet<String>,
    /// If given, the ids of the only changes to make.
    pub accepted: Option<BTreeSet<String>>,
    pub requests: Vec<Request>,
    pub lexicon: Arc<Lexicon>,
    pub previous_run: Option<PreviousRun>,
}

impl Options {
    pub fn new(today: Day) -> Self {
        Self {
            today,
            written_on: None,
            passes: Pass::ALL.to_vec(),
            stale_after: None,
            confirmed: false,
            week_start: Weekday::default(),
            levels: Levels::default(),
            declined: BTreeSet::new(),
            accepted: None,
            requests: Vec::new(),
            lexicon: Lexicon::new(UserWords::default()),
            previous_run: None,
        }
    }
}
