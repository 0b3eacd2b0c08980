//! `dream undo`, `dream log` and `dream show`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::args::Place;
use super::{Exit, output};
use crate::calendar::format_instant;
use crate::error::{Error, Result};
use crate::host::environment::{self, display};
use crate::host::{locate, openclaw};
use crate::report::review::{self, Detail};
use crate::report::terminal::{BOLD, DIM, paint};
use crate::report::{patch, repository_prefix, summary};
use crate::store::Store;
use crate::store::disk::Disk;
use crate::store::state::{Run, State};
use crate::text::count;

fn root_and_state(place: &Place) -> Result<(PathBuf, State)> {
    let state_folder = environment::state_folder()?;
    // A folder that needed `--layout` is known by its journal.
    let has_journal =
        std::path::Path::new(".").canonicalize().is_ok_and(|cwd| State::of(&state_folder, &cwd).folder.exists());
    let root = locate::directory(place.dir.as_deref(), has_journal)?.root;
    let state = State::of(&state_folder, &root);
    Ok((root, state))
}

pub fn undo(place: &Place) -> Result<Exit> {
    let (root, state) = root_and_state(place)?;
    if !state.folder.exists() {
        return Err(Error::new(
            format!("there is no run to undo in {}", display(&root)),
            "dream keeps a journal for each user and each path of a directory",
        ));
    }
    if openclaw::workspace_of(&root)?.is_some() {
        return Err(Error::new(
            format!("{} belongs to OpenClaw, so dream edits nothing in it", display(&root)),
            "ask the agent to revert the patch with its own file tools",
        ));
    }
    let mut store = Store::open(&environment::state_folder()?, &root, Disk::default())?;
    let undone = store.undo();
    output::status(&summary::notices(&store.notices));
    if let Some(run) = undone? {
        output::status(&format!(
            "Took back run {} in {}: {}.\n",
            run.number,
            paint(BOLD, display(&root)),
            extent(&run)
        ));
    }
    Ok(Exit::Success)
}

fn extent(run: &Run) -> String {
    summary::extent(&run.changes, &run.files)
}

pub fn log(place: &Place) -> Result<Exit> {
    let (root, state) = root_and_state(place)?;
    let (mut lines, mut undone) = (String::new(), Vec::new());
    for number in state.run_numbers()?.into_iter().rev() {
        let Some(run) = state.run(number)? else { continue };
        let mut rules = BTreeMap::new();
        run.changes.iter().for_each(|change| *rules.entry(change.rule).or_insert(0) += 1);
        let rules = rules.iter().map(|(rule, count)| format!("{count} {rule}")).collect::<Vec<_>>().join(", ");
        let what = match run.undoes {
            Some(target) => format!("undo of run {target}"),
            None => format!(
                "{}{} {}",
                if undone.contains(&number) { "undone: " } else { "" },
                extent(&run),
                paint(DIM, format!("({rules})"))
            ),
        };
        undone.extend(run.undoes);
        lines += &format!("{}  {}  {what}\n", paint(BOLD, format!("{number:>4}")), format_instant(run.time));
    }
    let pending = if state.has_pending_run() { ", and one that is under way or was cut short" } else { "" };
    output::status(&format!("{}: {}{pending}\n", paint(BOLD, display(&root)), count(lines.lines().count(), "run")));
    output::styled(&lines).map(|()| Exit::Success)
}

pub fn show(number: u64, place: &Place) -> Result<Exit> {
    let (root, state) = root_and_state(place)?;
    let run = state.run(number)?.ok_or_else(|| {
        Error::new(format!("{} has no run {number}", display(&root)), "`dream log` lists the runs that dream remembers")
    })?;
    if !output::is_terminal() {
        output::raw(&patch::render(&run.files, &repository_prefix(&root)))?;
    }
    let what = run.undoes.map_or_else(|| extent(&run), |target| format!("undo of run {target}"));
    let changes = review::changes(&run.changes, Detail { excerpts: output::is_terminal(), everything: true });
    output::status(&format!(
        "Run {number} in {}, {}: {what}\n{changes}",
        paint(BOLD, display(&root)),
        format_instant(run.time)
    ));
    Ok(Exit::Success)
}
