//! The process environment, as far as it says where things are.

use std::env;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::error::{Error, Result};

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn home() -> Option<PathBuf> {
    etcetera::home_dir().ok()
}

/// An absolute path, or one that starts with `~/`.
pub fn expand_home(path: &str, home: Option<&Path>) -> Option<PathBuf> {
    match path.strip_prefix("~/") {
        Some("") => None,
        Some(rest) => Some(home?.join(rest)),
        None => Some(PathBuf::from(path)).filter(|path| path.is_absolute()),
    }
}

/// The user's config folder, such as `~/.config`.
pub fn config_folder() -> Option<PathBuf> {
    etcetera::choose_base_strategy().ok().map(|folders| folders.config_dir())
}

/// Where dream keeps its journals.
pub fn state_folder() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy()
        .map_err(|_| Error::new("cannot find a home directory to keep the journal in", "set HOME and try again"))?;
    Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("dream"))
}

/// The nearest folder at or above `start` that holds `.git`.
pub fn repository_root(start: &Path) -> Option<&Path> {
    start.ancestors().find(|folder| folder.join(".git").exists())
}

/// `path` as a person would type it: from the working directory or from `~`.
pub fn display(path: &Path) -> String {
    let below = |base: Option<PathBuf>| Some(path.strip_prefix(base?).ok()?.display().to_string());
    match (below(env::current_dir().ok().filter(|cwd| cwd.parent().is_some())), below(home())) {
        (Some(relative), _) if relative.is_empty() => ".".to_owned(),
        (Some(relative), _) if !relative.starts_with(['-', '~']) => relative,
        (_, Some(relative)) => format!("~/{relative}"),
        _ => path.display().to_string(),
    }
}

/// The folders directly in `folder`, sorted. One that cannot be listed has none.
pub fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}
