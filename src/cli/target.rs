//! A directory together with the settings that apply to it.

use std::time::SystemTime;

use super::args::{Place, Settings};
use crate::calendar::Day;
use crate::config::{self, Config};
use crate::error::Result;
use crate::host::budget::Budget;
use crate::host::detect::Listing;
use crate::host::environment;
use crate::host::layout::Layout;
use crate::host::locate::{self, Located};
use crate::host::openclaw::{self, Workspace};
use crate::lexicon::Lexicon;
use crate::memory::Memory;
use crate::memory::read::{Scope, read};
use crate::outcome::{Levels, Pass};
use crate::plan::Options;
use crate::report::{Report, Status};
use crate::store::state::State;

pub struct Target {
    pub located: Located,
    pub layout: Layout,
    pub budget: Budget,
    pub options: Options,
    /// Whether an OpenClaw installation uses it, so that only its agent may edit it.
    pub belongs_to_openclaw: bool,
    scope: Scope,
    names_layout: bool,
}

impl Target {
    /// The directory that the user named, or else the one that is meant here.
    pub fn at(place: &Place, scope: Scope, settings: &Settings) -> Result<Self> {
        Self::new(locate::directory(place.dir.as_deref(), settings.layout.is_some())?, scope, settings)
    }

    pub fn new(located: Located, scope: Scope, settings: &Settings) -> Result<Self> {
        let config = Config::combine(&config::layers(&located.root, settings.as_config())?);
        let root = &located.root;
        // The folder that holds a workspace's logs is as much OpenClaw's, whatever layout it is given.
        let workspace = openclaw::workspace_of(root)?;
        let belongs_to_openclaw = workspace.is_some();
        let workspace = workspace.filter(|workspace| workspace.path == *root);
        let layout = match config.layout {
            Some(layout) => layout,
            None if workspace.is_some() => Layout::Openclaw,
            None if scope == Scope::Index => Layout::Claude,
            None => Listing::of(root)?.layout()?,
        };
        let mut budget = layout.describe().budget;
        if layout == Layout::Openclaw {
            budget.hard.chars = Some(workspace.unwrap_or_else(|| Workspace::unconfigured(root)).index_limit());
        }
        budget.hard = config.limits().or(budget.hard);
        let options = Options {
            written_on: settings.written_on,
            passes: config.only.unwrap_or(Pass::ALL.to_vec()),
            stale_after: config.stale_after,
            confirmed: settings.yes,
            week_start: config.week_start.unwrap_or_default(),
            levels: Levels(config.rules),
            declined: config.skip.into_iter().collect(),
            lexicon: Lexicon::new(config.words),
            ..Options::new(settings.today.unwrap_or_else(|| Day::of(SystemTime::now())))
        };
        Ok(Self {
            located,
            layout,
            budget,
            options,
            belongs_to_openclaw,
            scope,
            names_layout: settings.layout.is_some(),
        })
    }

    /// None without a home directory.
    pub fn state(&self) -> Option<State> {
        Some(State::of(&environment::state_folder().ok()?, &self.located.root))
    }

    /// The options, with what earlier runs have left.
    pub fn remembering_options(&self, is_scheduled: bool) -> Result<Options> {
        let mut options = self.options.clone();
        if let Some(state) = self.state() {
            let declined = state.declined()?;
            options
                .declined
                .extend(declined.never.into_iter().chain(declined.undone.into_iter().filter(|_| is_scheduled)));
            options.previous_run = state.previous_run().filter(|run| run.lexicon == options.lexicon.fingerprint());
        }
        Ok(options)
    }

    pub fn read(&self) -> Result<Memory> {
        read(&self.located.root, self.layout, self.budget, self.scope)
    }

    pub fn report(&self, memory: &Memory, status: Status) -> Report {
        let is_unfinished = matches!(status, Status::Checked | Status::Previewed)
            && self.state().is_some_and(|state| state.has_pending_run());
        let notices =
            Vec::from_iter(is_unfinished.then(|| {
                "a run is under way or was cut short; the next `dream` or `dream undo` rolls it back".to_owned()
            }));
        Report { reason: self.located.reason, names_layout: self.names_layout, notices, ..Report::new(memory, status) }
    }
}
