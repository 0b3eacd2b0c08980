//! `dream`, `dream --dry-run`, and the commands that make one named change.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

use super::args::{Mode, RequestOptions, Run, Settings};
use super::progress::Progress;
use super::target::Target;
use super::{Exit, interactive, output};
use crate::error::{Error, Result};
use crate::host::environment;
use crate::host::locate::{self, Located};
use crate::memory::Memory;
use crate::memory::read::Scope;
use crate::outcome::{Pass, Request};
use crate::passes::dates;
use crate::plan::{self, Plan};
use crate::report::review::Detail;
use crate::report::{Failure, Report, Snapshot, Status, patch, repository_prefix, shell, summary};
use crate::schedule::last_run;
use crate::store::disk::Disk;
use crate::store::state::PREVIOUS_RUN;
use crate::store::{Applied, Store};

/// A scheduled run leaves a directory that was written to this lately.
const IN_USE: Duration = Duration::from_secs(10 * 60);
const MOST_ATTEMPTS: usize = 4;
const STEPS: usize = 3;

/// What a command has to say, once it is done.
#[derive(Default)]
struct Printed {
    /// For standard output, byte for byte.
    document: String,
    /// For a person.
    summary: String,
}

pub fn run(run: &Run) -> Result<Exit> {
    if !run.scheduled {
        return consolidate(run).and_then(|(printed, exit)| print(&printed, &run.mode).map(|()| exit));
    }
    last_run::save(None, "")?;
    let (printed, exit) = consolidate(run)
        .unwrap_or_else(|error| (Printed { summary: summary::error(&error), ..Printed::default() }, Exit::Error));
    last_run::save(Some(exit as u8), &format!("{}\n{}", output::unstyled(&printed.summary), printed.document))?;
    // The service manager's log may be read by others, and a patch is not masked.
    output::status(&printed.summary);
    Ok(exit)
}

fn consolidate(run: &Run) -> Result<(Printed, Exit)> {
    let mut arguments = run.settings.as_arguments();
    if run.all {
        return consolidate_all(run);
    }
    let mut target = Target::new(
        locate::directory(run.place.dir.as_deref(), run.settings.layout.is_some())?,
        Scope::Live,
        &run.settings,
    )?;
    if run.interactive {
        target.options = interactive::choose(&target, run.mode.dry_run)?;
        arguments.insert(0, "--interactive".to_owned());
    }
    arguments.push(shell::Paths::new(&target.located.root).directory());
    finish(&target, &run.mode, run.scheduled, &format!("dream {}", arguments.join(" ")))
}

fn consolidate_all(run: &Run) -> Result<(Printed, Exit)> {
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
    text += &summary::table(&reports, &failures);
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

/// `dream merge`, `archive` and `restore`.
pub fn request(
    verb: &str,
    files: &[PathBuf],
    options: &RequestOptions,
    request: impl Fn(&[String]) -> Request,
) -> Result<Exit> {
    let place = |file: &PathBuf| -> Result<(Located, String)> {
        let has_folder = file.parent().is_some_and(|folder| folder.is_dir()) || file.exists();
        let beside = || {
            Some((
                file.parent().filter(|_| has_folder && options.layout.is_some())?.canonicalize().ok()?,
                file.file_name()?.to_str()?.to_owned(),
            ))
        };
        match locate::owner_of(file).or_else(beside) {
            Some((root, name)) => Ok((Located { root, reason: None }, name)),
            None => Ok((locate::directory(None, options.layout.is_some())?, file.to_string_lossy().into_owned())),
        }
    };
    let (mut places, names): (Vec<Located>, Vec<String>) = files.iter().map(place).collect::<Result<_>>()?;
    if places.iter().any(|other| other.root != places[0].root) {
        return Err(Error::new(
            format!("{} and {} are in different memory directories", files[0].display(), files[1].display()),
            "name two notes of one directory",
        ));
    }
    let mut target = Target::new(
        places.swap_remove(0),
        Scope::WithArchive,
        &Settings { layout: options.layout, ..Settings::default() },
    )?;
    target.options.passes.clear();
    target.options.requests.push(request(&names));
    let paths = shell::Paths::new(&target.located.root);
    let layout = options.layout.map_or(String::new(), |layout| format!(" --layout {layout}"));
    let apply_command =
        format!("dream {verb} {}{layout}", names.iter().map(|name| paths.file(name)).collect::<Vec<_>>().join(" "));
    finish(&target, &options.mode, false, &apply_command)
        .and_then(|(printed, exit)| print(&printed, &options.mode).map(|()| exit))
}

fn finish(target: &Target, mode: &Mode, is_scheduled: bool, apply_command: &str) -> Result<(Printed, Exit)> {
    target.options.lexicon.preload();
    let (report, memories) = execute(target, mode.dry_run, is_scheduled, &Progress::start(STEPS))?;
    let patch = || {
        if shows_patch(mode, is_scheduled) {
            patch::render(&report.files, &repository_prefix(&report.root))
        } else {
            String::new()
        }
    };
    let document = output::document(mode.output.format, std::slice::from_ref(&report), &[])?;
    let summary = if document.is_some() {
        summary::notices(&report.notices)
    } else {
        summary::one(&report, detail(mode), apply_command)
    };
    let printed = Printed { document: document.unwrap_or_else(patch), summary };
    let exit = exit(&report, mode, &target.options.passes);
    super::abandon((report, memories));
    Ok((printed, exit))
}

fn shows_review(mode: &Mode) -> bool {
    mode.dry_run && !mode.stat && output::is_terminal()
}

fn shows_patch(mode: &Mode, is_scheduled: bool) -> bool {
    mode.dry_run && !mode.stat && (is_scheduled || !output::is_terminal())
}

fn detail(mode: &Mode) -> Detail {
    Detail { excerpts: shows_review(mode), everything: mode.output.verbose }
}

fn print(printed: &Printed, mode: &Mode) -> Result<()> {
    output::raw(&printed.document)?;
    if mode.stat && printed.document.is_empty() {
        return output::styled(&printed.summary);
    }
    output::status(&printed.summary);
    Ok(())
}

fn exit(report: &Report, mode: &Mode, passes: &[Pass]) -> Exit {
    Exit::failed_if(
        (report.is_over_limit() && passes.contains(&Pass::Index)) || (mode.exit_code && !report.files.is_empty()),
    )
}

/// Reads, plans and, unless this is a preview, writes. What was read is returned only for the caller to free, or not.
fn execute(
    target: &Target,
    is_preview: bool,
    is_scheduled: bool,
    progress: &Progress,
) -> Result<(Report, Vec<Memory>)> {
    let mut store = if is_preview {
        None
    } else {
        Some(Store::open(&environment::state_folder()?, &target.located.root, Disk::default())?)
    };
    let options = target.remembering_options(is_scheduled)?;
    let mut contested = String::new();
    for _ in 0..MOST_ATTEMPTS {
        progress.step("reading");
        let memory = target.read()?;
        if is_scheduled && !is_preview && is_in_use(&memory) {
            let notices = store.map(|store| store.notices).unwrap_or_default();
            return Ok((Report { notices, ..target.report(&memory, Status::Postponed) }, Vec::new()));
        }
        progress.step("planning");
        let plan = plan::plan(&memory, &options)?;
        progress.step("writing");
        let status = match &mut store {
            None => Status::Previewed,
            Some(store) if target.belongs_to_openclaw => {
                store.hand_over(&patch::render(&plan.files, ""))?.map_or(Status::Applied(None), Status::HandedOver)
            }
            Some(_) if plan.files.is_empty() => Status::Applied(None),
            Some(store) => match store.apply(&plan.files, &plan.changes)? {
                Applied::Run(number) => Status::Applied(Some(number)),
                Applied::Raced(path) => {
                    contested = path;
                    continue;
                }
            },
        };
        let mut report = target.report(&memory, status);
        if let Some(mut store) = store {
            let on_disk = if target.belongs_to_openclaw { &memory } else { &plan.after };
            // Without this record the next run only knows less.
            store.notices.extend(
                store.save(PREVIOUS_RUN, &dates::record_of_run(on_disk, &options)).err().map(|error| error.message),
            );
            report.notices.append(&mut store.notices);
        }
        let Plan { after, changes, findings, files } = plan;
        return Ok((Report { after: Snapshot::of(&after), changes, findings, files, ..report }, vec![memory, after]));
    }
    Err(Error::new(
        format!("{} keeps changing as dream reads it", target.located.root.join(contested).display()),
        "nothing was written; try again when the agent is idle",
    ))
}

fn is_in_use(memory: &Memory) -> bool {
    let now = SystemTime::now();
    memory.live().any(|note| now.duration_since(note.stamp.mtime).unwrap_or_else(|ahead| ahead.duration()) < IN_USE)
}
