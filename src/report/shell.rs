//! Paths in suggested commands, quoted so that they stay paths.

use std::path::Path;

use crate::host::environment;
use crate::outcome::Request;

pub fn quote(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./,:=@+".contains(c));
    if is_plain { word.to_owned() } else { shlex::try_quote(word).unwrap_or_default().into_owned() }
}

/// A memory directory, as the user would type it.
pub struct Paths(String);

impl Paths {
    pub fn new(root: &Path) -> Self {
        Self(environment::display(root))
    }

    pub fn directory(&self) -> String {
        // A folder called `log` or `check` would be read as a command.
        if self.0.contains(['/', '\\', '.']) || self.0 == "memory" {
            typed(&self.0)
        } else {
            typed(&format!("./{}", self.0))
        }
    }

    pub fn file(&self, path: &str) -> String {
        typed(&self.plain(path))
    }

    /// What follows `dream` to make `request`.
    pub fn arguments(&self, request: &Request) -> String {
        match request {
            Request::Date(path, line) => format!("date {} {line}", self.file(path)),
            Request::Merge(a, b) => format!("merge {} {}", self.file(a), self.file(b)),
            Request::Archive(path) => format!("archive {}", self.file(path)),
            Request::Restore(path) => format!("restore {}", self.file(path)),
        }
    }

    /// Not quoted.
    pub fn plain(&self, path: &str) -> String {
        if self.0 == "." && !path.starts_with(['-', '~']) { path.to_owned() } else { format!("{}/{path}", self.0) }
    }
}

fn typed(path: &str) -> String {
    path.strip_prefix("~/").map_or_else(|| quote(path), |rest| format!("~/{}", quote(rest)))
}
