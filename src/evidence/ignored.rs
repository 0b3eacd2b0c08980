//! Asking one long-lived `git check-ignore` which paths it ignores.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::Mutex;

use rustc_hash::FxHashMap;

pub struct Ignored(Mutex<Session>);

struct Session {
    git: Child,
    answers: BufReader<ChildStdout>,
    known: FxHashMap<String, bool>,
}

impl Ignored {
    pub fn start(directory: &Path) -> Option<Self> {
        let mut command = super::git::command(directory);
        command.args(["check-ignore", "--stdin", "-z", "--verbose", "--non-matching"]).env("GIT_FLUSH", "1");
        let mut git = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok()?;
        let answers = BufReader::new(git.stdout.take()?);
        Some(Self(Mutex::new(Session { git, answers, known: FxHashMap::default() })))
    }

    pub fn contains(&self, path: &str) -> bool {
        let mut session = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if let Some(&known) = session.known.get(path) {
            return known;
        }
        let is_ignored = session.ask(path).unwrap_or(false);
        session.known.insert(path.to_owned(), is_ignored);
        is_ignored
    }
}

impl Session {
    fn ask(&mut self, path: &str) -> Option<bool> {
        // `./` keeps a name that opens with `:` from being read as pathspec magic.
        self.git.stdin.as_mut()?.write_all(format!("./{path}\0").as_bytes()).ok()?;
        let mut fields = [(); 4].map(|()| Vec::new());
        for field in &mut fields {
            self.answers.read_until(0, field).ok()?;
        }
        let [_source, _line, pattern, _path] = fields;
        Some(pattern.len() > 1 && !pattern.starts_with(b"!"))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // `wait` closes git's input first, which ends it.
        _ = self.git.wait();
    }
}
