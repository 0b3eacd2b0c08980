//! The nightly timer: what it runs, and installing it with the user's service manager.

pub mod definitions;
pub mod last_run;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use crate::error::{Error, IoContext, Result, if_present};
use crate::host::{claude, environment, openclaw};
use crate::store::{disk, state};

const TIMER: &str = "dream.timer";
const SERVICE: &str = "dream.service";
const LABEL: &str = "dream-memory.nightly";
const RECORD: &str = "schedule.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Systemd,
    Launchd,
}

impl Default for Scheduler {
    fn default() -> Self {
        if cfg!(target_os = "macos") { Self::Launchd } else { Self::Systemd }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct TimeOfDay {
    pub hour: u32,
    pub minute: u32,
}

impl FromStr for TimeOfDay {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let parts = text
            .split_once(':')
            .and_then(|(hour, minute)| Some(Self { hour: hour.parse().ok()?, minute: minute.parse().ok()? }));
        parts.filter(|time| time.hour < 24 && time.minute < 60).ok_or("write the time as HH:MM, from 00:00 to 23:59")
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.hour, self.minute)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub scheduler: Scheduler,
    pub at: TimeOfDay,
    /// The program, then its arguments.
    pub command: Vec<String>,
    pub environment: Vec<(String, String)>,
}

impl Job {
    /// A job that runs this program, and finds memory, config, the journal and git as this process does.
    pub fn new(scheduler: Scheduler, at: TimeOfDay, arguments: Vec<String>) -> Result<Self> {
        let program = std::env::current_exe().cannot("find", "dream's own program".as_ref())?;
        let names = ["HOME", "PATH", "TZ", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]
            .iter()
            .chain(&claude::VARIABLES)
            .chain(&openclaw::VARIABLES);
        // The timer has another working directory.
        let anchored = |name: &str, value: String| match std::path::absolute(&value) {
            Ok(path) if name.ends_with("_DIR") && !value.starts_with('~') => path.to_string_lossy().into_owned(),
            _ => value,
        };
        let environment =
            names.filter_map(|&name| Some((name.to_owned(), anchored(name, environment::variable(name)?)))).collect();
        Ok(Self {
            scheduler,
            at,
            command: [program.to_string_lossy().into_owned()].into_iter().chain(arguments).collect(),
            environment,
        })
    }

    /// The job that `install` last put in place.
    pub fn installed() -> Result<Option<Self>> {
        state::load(&environment::state_folder()?.join(RECORD))
    }

    /// Each file that the service manager needs, with its contents.
    pub fn files(&self) -> Result<Vec<(PathBuf, String)>> {
        let no_home = || Error::new("cannot find a home directory for the timer's files", "set HOME and try again");
        Ok(match self.scheduler {
            Scheduler::Systemd => {
                let folder = environment::config_folder().ok_or_else(no_home)?.join("systemd/user");
                vec![(folder.join(SERVICE), definitions::service(self)), (folder.join(TIMER), definitions::timer(self))]
            }
            Scheduler::Launchd => vec![(
                environment::home().ok_or_else(no_home)?.join(format!("Library/LaunchAgents/{LABEL}.plist")),
                definitions::agent(self, LABEL),
            )],
        })
    }

    pub fn install(&self) -> Result<()> {
        let reached = match self.scheduler {
            Scheduler::Systemd => manage("systemctl", &["--user", "show-environment"]),
            Scheduler::Launchd => manage("launchctl", &["print", &launchd_domain()]),
        };
        if let Err(failure) = reached {
            let hint = format!(
                "nothing was installed; with cron instead, add this line with `crontab -e`:\n{}",
                definitions::cron_line(self)
            );
            return Err(Error::new(format!("there is no user service manager to talk to ({})", failure.message), hint));
        }
        let (files, state_folder) = (self.files()?, environment::state_folder()?);
        disk::create_private_folder(&state_folder).cannot("create", &state_folder)?;
        for (file, contents) in files.iter().chain([&(state_folder.join(RECORD), state::encode(self))]) {
            file.parent()
                .map_or(Ok(()), fs::create_dir_all)
                .and_then(|()| fs::write(file, contents))
                .cannot("write", file)?;
        }
        match self.scheduler {
            Scheduler::Systemd => [&["daemon-reload"][..], &["enable", TIMER], &["restart", TIMER]]
                .iter()
                .try_for_each(|step| manage("systemctl", &[&["--user"], *step].concat())),
            Scheduler::Launchd => {
                self.stop();
                manage("launchctl", &["bootstrap", &launchd_domain(), &files[0].0.to_string_lossy()])
            }
        }
    }

    /// Stopping what is not running is no failure.
    fn stop(&self) {
        _ = match self.scheduler {
            Scheduler::Systemd => manage("systemctl", &["--user", "disable", "--now", TIMER]),
            Scheduler::Launchd => manage("launchctl", &["bootout", &format!("{}/{LABEL}", launchd_domain())]),
        };
    }

    pub fn remove(&self) -> Result<()> {
        self.stop();
        for file in self.files()?.into_iter().map(|(file, _)| file).chain([environment::state_folder()?.join(RECORD)]) {
            if_present(fs::remove_file(&file)).cannot("remove", &file)?;
        }
        if self.scheduler == Scheduler::Systemd {
            _ = manage("systemctl", &["--user", "daemon-reload"]);
        }
        Ok(())
    }

    /// Why the job will not run, if so.
    pub fn obstacle(&self) -> Option<String> {
        if !std::path::Path::new(&self.command[0]).exists() {
            return Some(format!("{} is gone", self.command[0]));
        }
        let active = match self.scheduler {
            Scheduler::Systemd => manage("systemctl", &["--user", "is-active", TIMER]),
            Scheduler::Launchd => manage("launchctl", &["print", &format!("{}/{LABEL}", launchd_domain())]),
        };
        active.err().map(|_| "the service manager does not have it active".to_owned())
    }
}

fn launchd_domain() -> String {
    #[cfg(unix)]
    return format!("gui/{}", rustix::process::getuid().as_raw());
    #[cfg(not(unix))]
    "gui".to_owned()
}

fn manage(program: &str, arguments: &[&str]) -> Result<()> {
    let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().cannot("run", program.as_ref())?;
    let failure = || {
        Error::new(
            format!("`{program} {}` failed: {}", arguments.join(" "), String::from_utf8_lossy(&output.stderr).trim()),
            "fix the cause and install again",
        )
    };
    output.status.success().ok_or_else(failure)
}
