//! `dream --all`.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::args::Run;
use super::consolidate::{Printed, detail, exit, shows_patch, shows_review};
use super::execute::{STEPS, execute};
use super::progress::Progress;
use super::target::Target;
use super::{Exit, output};
use crate::error::Result;
use crate::host::locate::{self, Located};
use crate::memory::read::Scope;
use crate::outcome::Pass;
use crate::report::{Failure, Report, patch, shell, summary, table};

pub fn consolidate(run: &Run) -> Result<(Printed, Exit)> {
    let directories = locate::all()?;
    let progress = Progress::start(directories.len() * STEPS);
    let one = |located: &Located| {
        let report = Target::new(located.clone(), Scope::Live, &run.settings)
            .and_then(|target| execute(&target, run.mode.dry_run, run.scheduled, &progress));
        report.map(|(report, _)| report).map_err(|error| Failure { root: located.root.clone(), error })
    };
    let (reports, failures): (Vec<Report>, Vec<Failure>) = in_threads(&directories, one)
        .into_par_iter()
        .partition_map(|result| result.map_or_else(rayon::iter::Either::Right, rayon::iter::Either::Left));
    drop(progress);
    let passes = run.settings.only.clone().unwrap_or(Pass::ALL.to_vec());
    let exit = if failures.is_empty() {
        reports.iter().map(|report| exit(report, &run.mode, &passes)).max().unwrap_or(Exit::Success)
    } else {
        Exit::Error
    };
    let changed = || reports.iter().filter(|report| !report.files.is_empty());
    let is_reviewed = run.mode.output.verbose || (shows_review(&run.mode) && !run.scheduled);
    let apply = |report: &Report| format!("dream {}", shell::Paths::new(&report.root).directory());
    let mut text: String = changed()
        .filter(|_| is_reviewed)
        .map(|report| summary::one(report, detail(&run.mode), &apply(report)) + "\n")
        .collect();
    text += &table::render(&reports, &failures);
    text.extend(failures.iter().map(|failure| summary::error(&failure.error)));
    // One patch for all, which applies at the root of the file system.
    let prefix = |root: &Path| root.iter().skip(1).map(|part| part.to_string_lossy() + "/").collect::<String>();
    let patches = || {
        changed()
            .filter(|_| shows_patch(&run.mode, run.scheduled))
            .map(|report| patch::render(&report.files, &prefix(&report.root)))
            .collect()
    };
    let document = output::document(run.mode.output.format, &reports, &failures)?.unwrap_or_else(patches);
    Ok((Printed { document, summary: text }, exit))
}

/// Each item is done on one thread: a pool's thread that held one directory's lock could be lent to wait for another's.
fn in_threads<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let _own_pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.map_while(|at| Some((at, work(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut done: Vec<(usize, R)> = std::thread::scope(|scope| {
        // Half of a run is waiting for the disk.
        let threads: Vec<_> = (0..rayon::current_num_threads() * 2).map(|_| scope.spawn(worker)).collect();
        threads
            .into_iter()
            .flat_map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
