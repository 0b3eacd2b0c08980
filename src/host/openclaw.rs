//! Where OpenClaw keeps workspaces, and their limits.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::environment::{self, subfolders, variable};
use crate::error::{Error, IoContext, Result, if_present};
use crate::text;

/// The variables that decide where workspaces are.
pub const VARIABLES: [&str; 5] =
    ["OPENCLAW_HOME", "OPENCLAW_PROFILE", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_WORKSPACE_DIR"];
const FILE_LIMIT: usize = 20_000;
const TOTAL_LIMIT: usize = 60_000;
const USER_FILE_LIMIT: usize = 4_000;
/// The files that spend the shared limit before MEMORY.md does.
pub const BOOTSTRAP_FILES: [&str; 5] = ["AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md"];

/// A workspace that an installation uses.
#[derive(Clone, Debug)]
pub struct Workspace {
    pub path: PathBuf,
    file_limit: usize,
    total_limit: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    agents: Agents,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Agents {
    defaults: Agent,
    entries: BTreeMap<String, Agent>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Agent {
    workspace: Option<String>,
    bootstrap_max_chars: Option<usize>,
    bootstrap_total_max_chars: Option<usize>,
}

/// The workspaces of every installation of this user, the active one first.
pub fn workspaces() -> Result<Vec<Workspace>> {
    let user_home = environment::home();
    let path_in = |name: &str, home: Option<&Path>| {
        variable(name).map(|value| environment::expand_home(&value, home).unwrap_or(value.into()))
    };
    let Some(home) = path_in("OPENCLAW_HOME", user_home.as_deref()).or(user_home) else { return Ok(Vec::new()) };
    let profile = variable("OPENCLAW_PROFILE").filter(|profile| profile != "default");
    let active = path_in("OPENCLAW_STATE_DIR", Some(&home))
        .unwrap_or_else(|| home.join(profile.map_or(".openclaw".to_owned(), |profile| format!(".openclaw-{profile}"))));
    let config = path_in("OPENCLAW_CONFIG_PATH", Some(&home)).unwrap_or_else(|| active.join("openclaw.json"));
    let mut found = installation(&home, &active, &config, path_in("OPENCLAW_WORKSPACE_DIR", Some(&home)))?;
    let is_profile = |folder: &PathBuf| {
        folder.file_name().is_some_and(|name| name == ".openclaw" || name.to_string_lossy().starts_with(".openclaw-"))
    };
    for state in subfolders(&home).into_iter().filter(is_profile) {
        found.extend(installation(&home, &state, &state.join("openclaw.json"), None)?);
    }
    Ok(found)
}

fn installation(home: &Path, state: &Path, config_path: &Path, default: Option<PathBuf>) -> Result<Vec<Workspace>> {
    let config: Config = match if_present(fs::read_to_string(config_path)).cannot("read", config_path)? {
        Some(source) => json5::from_str(&source).map_err(|cause| {
            Error::new(format!("cannot read {}: {cause}", config_path.display()), "fix OpenClaw's config and try again")
        })?,
        None => Config::default(),
    };
    let Agents { defaults, entries } = config.agents;
    let path_of = |agent: &Agent| environment::expand_home(agent.workspace.as_deref()?, Some(home));
    let mut places: Vec<(Option<PathBuf>, &Agent)> = Vec::new();
    for (id, agent) in &entries {
        let unpinned =
            path_of(&defaults).map_or_else(|| state.join(format!("workspace-{id}")), |shared| shared.join(id));
        places.push((path_of(agent).or(Some(unpinned)), agent));
    }
    let only_agent =
        entries.values().next().filter(|agent| entries.len() == 1 && agent.workspace.is_none()).unwrap_or(&defaults);
    places.extend([path_of(&defaults), default, Some(state.join("workspace"))].map(|path| (path, only_agent)));
    let workspace = |(path, agent): (Option<PathBuf>, &Agent)| {
        Some(Workspace {
            path: path?.canonicalize().ok()?,
            file_limit: agent.bootstrap_max_chars.or(defaults.bootstrap_max_chars).unwrap_or(FILE_LIMIT),
            total_limit: agent.bootstrap_total_max_chars.or(defaults.bootstrap_total_max_chars).unwrap_or(TOTAL_LIMIT),
        })
    };
    Ok(places.into_iter().filter_map(workspace).collect())
}

/// The installed workspace that `directory` is, or holds the logs of.
pub fn workspace_of(directory: &Path) -> Result<Option<Workspace>> {
    let known = workspaces()?;
    let find = |path: &Path| match known.iter().find(|workspace| workspace.path == path) {
        Some(workspace) => Ok(Some(workspace.clone())),
        None => unnamed_workspace(path),
    };
    let parent = directory.parent().filter(|_| directory.ends_with("memory"));
    [directory].into_iter().chain(parent).find_map(|path| find(path).transpose()).transpose()
}

fn unnamed_workspace(directory: &Path) -> Result<Option<Workspace>> {
    // An installation that this environment does not name still shows by the files beside the workspace.
    let Some(state) = directory
        .parent()
        .filter(|state| state.join("openclaw.json").exists() || state.join("state/openclaw.sqlite").exists())
    else {
        return Ok(None);
    };
    let found =
        installation(state.parent().unwrap_or(state), state, &state.join("openclaw.json"), Some(directory.to_owned()))?;
    Ok(found.into_iter().find(|workspace| workspace.path == directory))
}

impl Workspace {
    /// A workspace with OpenClaw's default limits.
    pub fn unconfigured(path: &Path) -> Self {
        Self { path: path.to_owned(), file_limit: FILE_LIMIT, total_limit: TOTAL_LIMIT }
    }

    /// How many units of MEMORY.md load, after the other files have had their share.
    pub fn index_limit(&self) -> usize {
        let share = |name: &&str| {
            let size = fs::read(self.path.join(name))
                .map_or(0, |bytes| text::units(String::from_utf8_lossy(&bytes).trim_end()));
            size.min(self.file_limit).min(if *name == "USER.md" { USER_FILE_LIMIT } else { usize::MAX })
        };
        self.file_limit.min(self.total_limit.saturating_sub(BOOTSTRAP_FILES.iter().map(share).sum()))
    }
}
