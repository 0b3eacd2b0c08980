//! Which directory a command is about.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::detect::{self, Listing};
use super::environment::{self, display};
use super::layout::INDEX;
use super::{claude, openclaw};
use crate::error::{Error, IoContext, Result};
use crate::memory::read::Scope;

/// A directory, without symlinks, and why it was chosen if the user did not name it.
#[derive(Clone, Debug)]
pub struct Located {
    pub root: PathBuf,
    pub reason: Option<&'static str>,
}

fn working_directory() -> Result<PathBuf> {
    Path::new(".").canonicalize().cannot("read", Path::new("the working directory"))
}

fn is_memory(folder: &Path) -> bool {
    Listing::of(folder).is_ok_and(|listing| listing.layout().is_ok())
}

/// `named`, else the working directory if it is memory, else the one that Claude Code uses here.
pub fn directory(named: Option<&Path>, has_layout: bool) -> Result<Located> {
    if let Some(path) = named {
        let root = path.canonicalize().cannot("read the directory", path)?;
        if !root.is_dir() {
            return Err(Error::new(
                format!("{} is a file, not a memory directory", path.display()),
                "name the folder that holds it",
            ));
        }
        return Ok(Located { root, reason: None });
    }
    let cwd = working_directory()?;
    if has_layout || is_memory(&cwd) {
        return Ok(Located { root: cwd, reason: Some("the working directory") });
    }
    let expected = claude::memory_directory(&cwd);
    let root = expected.as_ref().and_then(|path| path.canonicalize().ok()).ok_or_else(|| {
        let subagent = claude::subagent_directories(&claude::project_root(&cwd)).into_iter().next();
        let example = subagent.map_or_default(|directory| format!(", such as {}", display(&directory)));
        let hint = format!("name a memory directory{example}, or pass --all for every one of this user");
        let place = expected.map_or("there is no home directory to look in".to_owned(), |path| {
            format!("Claude Code has no memory at {}", display(&path))
        });
        Error::new(format!("{} is not a memory directory, and {place}", cwd.display()), hint)
    })?;
    Ok(Located { root, reason: Some("Claude Code's memory for this project") })
}

/// Every memory directory of this user that holds anything.
pub fn all() -> Result<Vec<Located>> {
    let workspaces = openclaw::workspaces()?.into_iter().map(|workspace| workspace.path);
    let found = claude::all_directories()
        .into_iter()
        .chain(workspaces)
        .chain(claude::subagent_directories(&working_directory()?));
    let is_empty = |root: &PathBuf| std::fs::read_dir(root).is_ok_and(|mut entries| entries.next().is_none());
    let roots: BTreeSet<PathBuf> =
        found.filter_map(|path| path.canonicalize().ok()).filter(|root| !is_empty(root)).collect();
    if roots.is_empty() {
        return Err(Error::new(
            "found no memory directory of this user",
            "set CLAUDE_CONFIG_DIR if Claude Code keeps its files elsewhere",
        ));
    }
    Ok(roots.into_iter().map(|root| Located { root, reason: None }).collect())
}

/// The memory directory that holds `file`, which need not exist, and the file's path within it.
pub fn owner_of(file: &Path) -> Option<(PathBuf, String)> {
    let absolute = std::path::absolute(file).ok()?;
    let folders = || absolute.ancestors().skip(1).filter(|folder| !folder.iter().any(|name| name == ".dream"));
    // A subfolder full of notes looks like memory too, so a folder with an index goes first.
    let root = folders()
        .take(5)
        .find(|folder| detect::is_marked_memory(folder))
        .or_else(|| folders().find(|folder| is_memory(folder)))?;
    Some((
        root.canonicalize().ok()?,
        absolute.strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"),
    ))
}

/// What `dream check` looks at, for one path or none.
pub fn to_check(path: Option<&Path>, has_layout: bool) -> Result<Vec<(Located, Scope)>> {
    let whole = |root: PathBuf| (Located { root, reason: None }, Scope::Live);
    let index_only = |root: PathBuf| (Located { root, reason: None }, Scope::Index);
    let cwd = working_directory()?;
    if let Some(file) = path.filter(|path| path.is_file()) {
        let folder = cwd.join(file).parent().unwrap_or(&cwd).canonicalize().cannot("read", file)?;
        return match owner_of(file).filter(|(root, _)| {
            Listing::of(root).is_ok_and(|listing| listing.is_marked() || listing.is_mostly_memory_notes())
        }) {
            _ if has_layout || is_memory(&folder) && file.ends_with(INDEX) => Ok(vec![whole(folder)]),
            _ if file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(INDEX)) => Ok(vec![index_only(folder)]),
            Some((root, _)) => Ok(vec![whole(root)]),
            None => Err(Error::new(
                format!("{} is not in a memory directory", file.display()),
                format!("name a memory directory or its {INDEX}"),
            )),
        };
    }
    let root = path.map_or(Ok(cwd), |path| directory(Some(path), has_layout).map(|located| located.root))?;
    let listing = Listing::of(&root)?;
    let refusal = match listing.layout() {
        Err(refusal) if !has_layout => refusal,
        _ => return Ok([root.clone()].into_iter().chain(claude::subagent_directories(&root)).map(whole).collect()),
    };
    // Without a path, only a repository is searched: the working directory may be a whole home.
    let searched = if path.is_some() { Some(root.as_path()) } else { environment::repository_root(&root) };
    let mut found: Vec<_> = searched.map_or_default(detect::directories_within).into_iter().map(whole).collect();
    found.extend(listing.has_index().then(|| index_only(root.clone())));
    match path {
        None if found.is_empty() => Ok(vec![(directory(None, false)?, Scope::Live)]),
        None => Ok(found.into_iter().chain(directory(None, false).map(|own| (own, Scope::Live))).collect()),
        Some(_) if found.is_empty() => {
            Err(Error::new(format!("{}. No folder within it is one either", refusal.message), refusal.hint))
        }
        _ => Ok(found),
    }
}
