//! `dream schedule`.

use std::time::SystemTime;

use super::args::{Install, Schedule};
use super::target::Target;
use super::{Exit, output};
use crate::calendar::{Day, format_instant, minute_of_day};
use crate::error::{Error, Result};
use crate::host::environment::display;
use crate::memory::read::Scope;
use crate::report::shell;
use crate::report::terminal::{GREEN, RED, paint, safe};
use crate::schedule::Job;
use crate::schedule::last_run::{self, LastRun};

pub fn run(command: &Schedule) -> Result<Exit> {
    match (command, Job::installed()) {
        (Schedule::Install(install), _) => self::install(install),
        (Schedule::Status, job) => status(job?),
        (Schedule::Remove, job) => {
            let removed = job?.map(|job| job.remove()).transpose()?;
            output::status(if removed.is_some() {
                "Removed the timer. Journals and archives stay.\n"
            } else {
                "No timer is installed.\n"
            });
            Ok(Exit::Success)
        }
    }
}

fn install(args: &Install) -> Result<Exit> {
    if args.settings.today.is_some() || args.settings.written_on.is_some() {
        return Err(Error::new("--today and --written-on name one day, and a timer runs every day", "leave them out"));
    }
    let place = if args.all {
        "--all".to_owned()
    } else {
        // What would fail every night fails now.
        let root = Target::at(&args.place, Scope::Live, &args.settings)?.located.root;
        root.to_str()
            .ok_or_else(|| Error::new(format!("the path {} is not UTF-8", root.display()), "rename it and try again"))?
            .to_owned()
    };
    let flags = ["--scheduled"].into_iter().chain(args.dry_run.then_some("--dry-run")).map(str::to_owned);
    let job = Job::new(
        args.scheduler.unwrap_or_default(),
        args.at,
        flags.chain(args.settings.as_arguments()).chain([place]).collect(),
    )?;
    if args.print {
        for (file, contents) in job.files()? {
            output::status(&format!("# {}\n", safe(&file.to_string_lossy())));
            output::raw(&contents)?;
        }
        return Ok(Exit::Success);
    }
    job.install()?;
    output::status(&format!(
        "Installed. Every day at {}: {}\n`dream schedule status` tells how it went.\n",
        job.at,
        command_line(&job)
    ));
    Ok(Exit::Success)
}

fn command_line(job: &Job) -> String {
    safe(&job.command.iter().map(|word| shell::quote(word)).collect::<Vec<_>>().join(" ")).into_owned()
}

fn status(job: Option<Job>) -> Result<Exit> {
    let (now, last) = (SystemTime::now(), last_run::load()?);
    let obstacle = job.as_ref().and_then(Job::obstacle);
    let mut text = match &job {
        None => "No timer is installed. `dream schedule install` adds one.\n".to_owned(),
        Some(job) => {
            let has_passed = minute_of_day(now) >= job.at.hour * 60 + job.at.minute;
            let next = Day::of(now).plus_days(has_passed.into()).map_or_default(|day| format!("{day} {}", job.at));
            let next = obstacle
                .as_ref()
                .map_or(next, |obstacle| paint(RED, format!("none: {obstacle}; run `dream schedule install` again")));
            format!("Command:  {}\nNext run: {next}\n", command_line(job))
        }
    };
    if let Some(LastRun { time, exit_code }) = &last {
        let outcome = match exit_code {
            Some(0) => paint(GREEN, "succeeded"),
            Some(1) => paint(RED, "failed: an index is still over its limit"),
            Some(_) => paint(RED, "failed with an error"),
            None => paint(RED, "did not finish"),
        };
        text += &format!(
            "Last run: {}, {outcome}\nReport:   {}\n",
            format_instant(*time),
            safe(&display(&last_run::report_file()?))
        );
    } else if job.is_some() {
        text += "Last run: none yet\n";
    }
    output::styled(&text)?;
    Ok(Exit::failed_if(obstacle.is_some() || last.is_some_and(|last| last.exit_code != Some(0))))
}
