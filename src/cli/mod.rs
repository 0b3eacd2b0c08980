//! The commands: each turns its arguments into calls to the library, and prints the result.

mod all;
mod args;
mod check;
mod config;
mod consolidate;
mod execute;
mod history;
mod info;
mod init;
mod interactive;
mod output;
mod progress;
mod request;
mod schedule;
mod search;
mod target;

use std::process::ExitCode;

use clap::Parser;

use self::args::{Cli, Command};
use crate::error::Result;
use crate::outcome::Request;
use crate::report::{json, summary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    /// A check failed, or the index does not fit.
    Failed = 1,
    Error = 2,
}

impl Exit {
    fn failed_if(has_failed: bool) -> Self {
        if has_failed { Self::Failed } else { Self::Success }
    }
}

pub fn main() -> ExitCode {
    // As one of the pool's threads, this one waits for no other to wake before small jobs.
    _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    let exit = dispatch(Cli::parse()).unwrap_or_else(|error| {
        output::status(&summary::error(&error));
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

/// Leaves `value` to the system, which frees a whole process far sooner than its parts can be.
fn abandon<T>(value: T) {
    std::mem::forget(value);
}

fn dispatch(cli: Cli) -> Result<Exit> {
    let Some(command) = cli.command else { return consolidate::run(&cli.run) };
    match command {
        Command::Check(check) => check::run(&check),
        Command::Undo(place) => history::undo(&place),
        Command::Log(place) => history::log(&place),
        Command::Show { run, place } => history::show(run, &place),
        Command::Date { file, line, request } => {
            request::run(&[file], &request, |names| Request::Date(names[0].clone(), line.get()))
        }
        Command::Merge { a, b, request } => {
            request::run(&[a, b], &request, |names| Request::Merge(names[0].clone(), names[1].clone()))
        }
        Command::Archive { file, request } => {
            request::run(&[file], &request, |names| Request::Archive(names[0].clone()))
        }
        Command::Restore { file, request } => {
            request::run(&[file], &request, |names| Request::Restore(names[0].clone()))
        }
        Command::Search(search) => search::run(&search),
        Command::Schedule(command) => schedule::run(&command),
        Command::Init { layout, dir } => init::run(layout, &dir),
        Command::Explain { rule } => info::explain(rule),
        Command::Config { place, settings } => config::run(&place, &settings),
        Command::Completions { shell } => info::completions(shell),
        Command::Man => info::man(),
        Command::Schema => output::raw(&json::schema()).map(|()| Exit::Success),
    }
}
