//! Whole processes, run apart from the user's own files and timed side by side.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::Instant;

pub struct Case {
    pub label: String,
    pub arguments: Vec<OsString>,
    pub home: PathBuf,
    /// Whether exit status 1, which reports findings, is expected as well as 0.
    pub may_find_faults: bool,
    /// Runs before each repetition, off the clock.
    pub prepare: Box<dyn Fn()>,
}

impl Case {
    pub fn new(label: &str, program: impl AsRef<OsStr>, home: &Path, arguments: &[&str]) -> Self {
        let arguments = [program.as_ref().into()].into_iter().chain(arguments.iter().map(OsString::from)).collect();
        Self { label: label.into(), arguments, home: home.into(), may_find_faults: false, prepare: Box::new(|| ()) }
    }

    pub fn command(&self) -> Command {
        self.isolated(&self.arguments)
    }

    fn isolated(&self, arguments: &[OsString]) -> Command {
        let mut command = Command::new(&arguments[0]);
        // PATH lets dream find git.
        command.env_clear().env("PATH", env::var_os("PATH").unwrap_or_default()).env("HOME", &self.home);
        command.env("TZ", "UTC").env("GIT_CONFIG_NOSYSTEM", "1");
        command.args(&arguments[1..]).current_dir(&self.home).stdin(Stdio::null());
        command
    }

    /// The seconds that one run takes.
    pub fn run(&self) -> f64 {
        self.finish(self.command()).0
    }

    fn finish(&self, mut command: Command) -> (f64, Output) {
        (self.prepare)();
        let start = Instant::now();
        // A pipe rather than /dev/null, where GNU grep stops at the first match.
        let output = command.output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
        let seconds = start.elapsed().as_secs_f64();
        let is_expected = output.status.success() || self.may_find_faults && output.status.code() == Some(1);
        assert!(is_expected, "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
        (seconds, output)
    }

    /// Peak resident bytes, from a run of its own. Needs GNU time.
    pub fn peak_memory(&self) -> Option<f64> {
        let time = ["/usr/bin/time", "-f", "%M"].map(OsString::from);
        self.isolated(&time).arg("true").output().ok().filter(|probe| probe.status.success())?;
        let (_, output) = self.finish(self.isolated(&[&time[..], &self.arguments].concat()));
        Some(String::from_utf8_lossy(&output.stderr).lines().last()?.parse::<f64>().ok()? * 1024.0)
    }
}

/// Each case's median in seconds. The cases take turns, so that a noisy moment hits them all alike.
pub fn medians(cases: &[Case]) -> Vec<f64> {
    const SECONDS_TO_SPEND: f64 = 5.0;
    let warm_up: f64 = cases.iter().map(Case::run).sum();
    let rounds = match env::var("DREAM_BENCH_RUNS") {
        Ok(runs) => runs.parse::<usize>().expect("DREAM_BENCH_RUNS must be a number").max(1),
        Err(_) => ((SECONDS_TO_SPEND / warm_up) as usize).clamp(5, 51) | 1,
    };
    let samples: Vec<Vec<f64>> = (0..rounds).map(|_| cases.iter().map(Case::run).collect()).collect();
    (0..cases.len()).map(|case| median(samples.iter().map(|round| round[case]).collect())).collect()
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
