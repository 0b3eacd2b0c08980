//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::calendar::Day;
use crate::config::Config;
use crate::host::layout::Layout;
use crate::outcome::{Level, Pass, Rule};
use crate::schedule::{Scheduler, TimeOfDay};

const EXAMPLES: &str = "\
Examples:
  dream --dry-run                 Preview the changes to this project's memory
  dream                           Make them
  dream undo                      Take them back
  dream check                     Fail if the host would cut MEMORY.md
  dream search \"deploy last week\" Find what has left the index
  dream schedule install --all    Do it every night

Exit status: 0 on success, 1 when a check fails or the index cannot be made to fit, 2 on an error.";

/// Consolidate an AI agent's Markdown memory, offline and without losing a line.
///
/// dream rewrites relative dates, merges near-duplicate notes, archives withdrawn ones and compacts
/// MEMORY.md until the host loads all of it. Every run can be previewed and undone.
#[derive(Debug, Parser)]
#[command(name = "dream", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: Run,
}

#[derive(Debug, Args)]
pub struct Run {
    #[command(flatten)]
    pub place: Place,
    /// Every memory directory of this user
    #[arg(long, conflicts_with_all = ["dir", "layout"])]
    pub all: bool,
    /// Go through the changes and suggestions one by one
    #[arg(short, long, conflicts_with_all = ["all", "scheduled"])]
    pub interactive: bool,
    /// Run as the timer does: leave a directory that is in use, repeat nothing that was undone, save the report
    #[arg(long)]
    pub scheduled: bool,
    #[command(flatten)]
    pub mode: Mode,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
pub struct Place {
    /// The memory directory [default: the working directory if it is one, else Claude Code's for this project]
    #[arg(value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Mode {
    /// Print the patch and write nothing
    #[arg(short = 'n', long)]
    pub dry_run: bool,
    /// With --dry-run, exit 1 if the patch is not empty
    #[arg(long, requires = "dry_run")]
    pub exit_code: bool,
    /// With --dry-run, print the summary alone
    #[arg(long, requires = "dry_run")]
    pub stat: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Debug, Args)]
pub struct Output {
    /// How to report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// List every change and finding in full
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Github,
    Sarif,
    Html,
}

#[derive(Clone, Debug, Default, Args)]
#[command(next_help_heading = "Settings")]
pub struct Settings {
    /// Run just these passes
    #[arg(long, value_enum, value_delimiter = ',', value_name = "PASSES")]
    pub only: Option<Vec<Pass>>,
    /// The day of the run [default: today]
    #[arg(long, value_name = "DATE")]
    pub today: Option<Day>,
    /// The day on which lines with no date of their own were written; replaces git, transcripts and mtime
    #[arg(long, value_name = "DATE")]
    pub written_on: Option<Day>,
    /// The layout of the directory [default: detected]
    #[arg(long, value_enum)]
    pub layout: Option<Layout>,
    /// The index's limit in lines. Compaction starts at 80% of a limit and stops at 70%
    #[arg(long, value_name = "N")]
    pub max_lines: Option<NonZeroUsize>,
    /// The index's limit in UTF-16 units
    #[arg(long, value_name = "N")]
    pub max_chars: Option<NonZeroUsize>,
    /// The index's limit in bytes
    #[arg(long, value_name = "N")]
    pub max_bytes: Option<NonZeroUsize>,
    /// Also archive project notes that have not been edited for this long
    #[arg(long, value_name = "DAYS")]
    pub stale_after: Option<u32>,
    /// Let --stale-after take more than a fifth of the notes
    #[arg(long)]
    pub yes: bool,
    /// Leave out the changes and findings with these ids, and plan the rest again
    #[arg(long, value_delimiter = ',', value_name = "ID", value_parser = id)]
    pub skip: Vec<String>,
    /// Make these rules errors
    #[arg(long, value_delimiter = ',', value_name = "RULE")]
    pub deny: Vec<Rule>,
    /// Make these rules warnings
    #[arg(long, value_delimiter = ',', value_name = "RULE")]
    pub warn: Vec<Rule>,
    /// Switch these rules off
    #[arg(long, value_delimiter = ',', value_name = "RULE")]
    pub allow: Vec<Rule>,
}

fn id(text: &str) -> Result<String, &'static str> {
    let is_id = text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id
        .then(|| text.to_ascii_lowercase())
        .ok_or("an id is the eight hex digits that a preview prints before each change")
}

impl Settings {
    pub fn as_config(&self) -> Config {
        let levels = [(&self.allow, Level::Off), (&self.warn, Level::Warning), (&self.deny, Level::Error)];
        Config {
            layout: self.layout,
            max_lines: self.max_lines,
            max_chars: self.max_chars,
            max_bytes: self.max_bytes,
            stale_after: self.stale_after,
            only: self.only.clone(),
            skip: self.skip.clone(),
            rules: levels.into_iter().flat_map(|(rules, level)| rules.iter().map(move |&rule| (rule, level))).collect(),
            ..Config::default()
        }
    }

    /// The same settings as arguments for another command.
    pub fn as_arguments(&self) -> Vec<String> {
        fn joined<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
            values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(",")
        }
        let options = [
            ("--only", joined(self.only.iter().flatten().map(|pass| format!("{pass:?}").to_lowercase()))),
            ("--today", joined(self.today)),
            ("--written-on", joined(self.written_on)),
            ("--layout", joined(self.layout)),
            ("--max-lines", joined(self.max_lines)),
            ("--max-chars", joined(self.max_chars)),
            ("--max-bytes", joined(self.max_bytes)),
            ("--stale-after", joined(self.stale_after)),
            ("--skip", joined(&self.skip)),
            ("--deny", joined(&self.deny)),
            ("--warn", joined(&self.warn)),
            ("--allow", joined(&self.allow)),
        ];
        let given = options
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .flat_map(|(name, value)| [name.to_owned(), value]);
        given.chain(self.yes.then(|| "--yes".to_owned())).collect()
    }
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Fail if the host would cut the index, and warn of what else is wrong
    Check(Check),
    /// Take back the last run; again for the one before
    Undo(Place),
    /// List past runs
    Log(Place),
    /// Print one run's patch and reasons
    Show {
        /// Its number, from `dream log`
        run: u64,
        #[command(flatten)]
        place: Place,
    },
    /// Write the date that a `possible-date` finding suggests
    Date {
        /// The note: a path, or its name in the memory directory
        file: PathBuf,
        /// The number of the line
        line: NonZeroUsize,
        #[command(flatten)]
        request: RequestOptions,
    },
    /// Merge the note B into the note A, and archive B
    Merge {
        /// The note that stays
        a: PathBuf,
        /// The note that it absorbs
        b: PathBuf,
        #[command(flatten)]
        request: RequestOptions,
    },
    /// Move a note and its pointer to the archive
    Archive {
        /// The note: a path, or its name in the memory directory
        file: PathBuf,
        #[command(flatten)]
        request: RequestOptions,
    },
    /// Bring a note and its pointer back from the archive
    Restore {
        /// Where the note lived, or where it lies in the archive
        file: PathBuf,
        #[command(flatten)]
        request: RequestOptions,
    },
    /// Find passages in notes, logs, digests and the archive
    Search(Search),
    /// Run dream every night
    #[command(subcommand)]
    Schedule(Schedule),
    /// Create an empty layout, overwriting nothing
    Init {
        #[arg(long, value_enum, default_value = "claude")]
        layout: Layout,
        /// The directory, which is created if need be
        #[arg(value_hint = ValueHint::DirPath)]
        dir: PathBuf,
    },
    /// Explain a rule, or list them all
    Explain { rule: Option<Rule> },
    /// Show the settings in effect, and where each came from
    Config {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        settings: Settings,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Print the schema of the JSON output
    Schema,
}

#[derive(Debug, Args)]
pub struct Check {
    /// Memory directories, their MEMORY.md, or repositories that hold some
    pub paths: Vec<PathBuf>,
    /// Every memory directory of this user
    #[arg(long, conflicts_with_all = ["paths", "layout"])]
    pub all: bool,
    /// Also plan the passes, fail on any warning or pending change, and give hints
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub output: Output,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Debug, Args)]
pub struct RequestOptions {
    #[command(flatten)]
    pub mode: Mode,
    /// The layout of the directory [default: detected]
    #[arg(long, value_enum)]
    pub layout: Option<Layout>,
}

#[derive(Debug, Args)]
pub struct Search {
    /// Words to look for, and perhaps a period: "deploy last week", 先月, 3月1日
    pub query: String,
    #[command(flatten)]
    pub place: Place,
    /// How many hits to print
    #[arg(long, default_value = "10", value_name = "N")]
    pub limit: NonZeroUsize,
    /// How to print them
    #[arg(long, value_parser = ["text", "json"], default_value = "text")]
    pub format: String,
    /// The day from which periods and ages count [default: today]
    #[arg(long, value_name = "DATE")]
    pub today: Option<Day>,
    /// The layout of the directory [default: detected]
    #[arg(long, value_enum)]
    pub layout: Option<Layout>,
}

#[derive(Debug, Subcommand)]
pub enum Schedule {
    /// Install a systemd user timer or a LaunchAgent, in place of any earlier one
    Install(Box<Install>),
    /// Show the last and next run, and whether the last one failed
    Status,
    /// Remove the timer
    Remove,
}

#[derive(Debug, Args)]
pub struct Install {
    #[command(flatten)]
    pub place: Place,
    /// Every memory directory of this user
    #[arg(long, conflicts_with_all = ["dir", "layout"])]
    pub all: bool,
    /// The local time of the run
    #[arg(long, default_value = "03:30", value_name = "HH:MM")]
    pub at: TimeOfDay,
    /// Schedule a preview, which leaves its report for the morning
    #[arg(long)]
    pub dry_run: bool,
    /// Show the files and install nothing
    #[arg(long)]
    pub print: bool,
    /// [default: launchd on macOS, else systemd]
    #[arg(long, value_enum)]
    pub scheduler: Option<Scheduler>,
    #[command(flatten)]
    pub settings: Settings,
}
