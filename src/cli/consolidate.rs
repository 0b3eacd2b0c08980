//! `dream` and `dream --dry-run`: what they print, and how they exit.

use super::args::{Mode, Run};
use super::execute::{STEPS, execute};
use super::progress::Progress;
use super::target::Target;
use super::{Exit, interactive, output};
use crate::error::Result;
use crate::memory::read::Scope;
use crate::outcome::Pass;
use crate::report::review::Detail;
use crate::report::{Report, patch, repository_prefix, shell, summary};
use crate::schedule::last_run;

/// What a command has to say, once it is done.
#[derive(Default)]
pub struct Printed {
    /// For standard output, byte for byte.
    pub document: String,
    /// For a person.
    pub summary: String,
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
        return super::all::consolidate(run);
    }
    let mut target = Target::at(&run.place, Scope::Live, &run.settings)?;
    if run.interactive {
        target.options = interactive::choose(&target, run.mode.dry_run)?;
        arguments.insert(0, "--interactive".to_owned());
    }
    arguments.push(shell::Paths::new(&target.located.root).directory());
    finish(&target, &run.mode, run.scheduled, &format!("dream {}", arguments.join(" ")))
}

pub fn finish(target: &Target, mode: &Mode, is_scheduled: bool, apply_command: &str) -> Result<(Printed, Exit)> {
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

pub fn shows_review(mode: &Mode) -> bool {
    mode.dry_run && !mode.stat && output::is_terminal()
}

pub fn shows_patch(mode: &Mode, is_scheduled: bool) -> bool {
    mode.dry_run && !mode.stat && (is_scheduled || !output::is_terminal())
}

pub fn detail(mode: &Mode) -> Detail {
    Detail { excerpts: shows_review(mode), everything: mode.output.verbose }
}

pub fn print(printed: &Printed, mode: &Mode) -> Result<()> {
    output::raw(&printed.document)?;
    if mode.stat && printed.document.is_empty() {
        return output::styled(&printed.summary);
    }
    output::status(&printed.summary);
    Ok(())
}

pub fn exit(report: &Report, mode: &Mode, passes: &[Pass]) -> Exit {
    Exit::failed_if(
        (report.is_over_limit() && passes.contains(&Pass::Index)) || (mode.exit_code && !report.files.is_empty()),
    )
}
