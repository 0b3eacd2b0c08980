//! The commands that only tell about dream: `explain`, `completions` and `man`.

use clap::CommandFactory;

use super::args::Cli;
use super::{Exit, output};
use crate::error::{IoContext, Result};
use crate::outcome::Rule;
use crate::report::terminal::{BOLD, DIM, paint};

pub fn explain(rule: Option<Rule>) -> Result<Exit> {
    let line = |rule: &Rule| format!("{} {}\n", paint(BOLD, format!("{rule:<19}")), rule.summary());
    let page = |rule: Rule| {
        format!(
            "{} {}\n\n{}\n",
            paint(BOLD, rule),
            paint(DIM, format!("(default level: {})", rule.default_level().name())),
            rule.explanation()
        )
    };
    output::styled(&rule.map_or_else(|| Rule::ALL.iter().map(line).collect(), page)).map(|()| Exit::Success)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dream", &mut script);
    output::raw(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
}

pub fn man() -> Result<Exit> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page).cannot("write", "the manual page".as_ref())?;
    output::raw(&String::from_utf8_lossy(&page)).map(|()| Exit::Success)
}
