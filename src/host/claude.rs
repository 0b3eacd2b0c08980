//! Where Claude Code keeps memory.

use std::fs;
use std::path::{Path, PathBuf};

use super::environment::{self, subfolders, variable};

const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};
const PROJECT_SETTINGS: [&str; 2] = [".claude/settings.local.json", ".claude/settings.json"];
pub const SUBAGENT_FOLDERS: [&str; 2] = ["agent-memory", "agent-memory-local"];
/// The variables that decide where memory is.
pub const VARIABLES: [&str; 2] = ["CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME"];

pub fn config_folder() -> Option<PathBuf> {
    variable("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(|| Some(environment::home()?.join(".claude")))
}

/// The memory directory of a session started in `cwd`, a path without symlinks. It may not exist.
pub fn memory_directory(cwd: &Path) -> Option<PathBuf> {
    let config = config_folder()?;
    let root = project_root(cwd);
    let [local, shared] = PROJECT_SETTINGS;
    let settings =
        [MANAGED_SETTINGS.into(), root.join(local), cwd.join(local), cwd.join(shared), config.join("settings.json")];
    // An invalid value gives the default place, not the value of the next file.
    let configured = settings.iter().find_map(|file| configured_directory(file)).flatten();
    let is_valid =
        |name: &String| name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let name = variable("CLAUDE_CONFIG_DIR").and(variable("CLAUDE_CODE_PROJECT_DIR_NAME")).filter(is_valid);
    configured.or_else(|| Some(config.join("projects").join(name.unwrap_or_else(|| slug(&root))).join("memory")))
}

/// `None` if the file does not set `autoMemoryDirectory`, and `Some(None)` if its value is invalid.
fn configured_directory(settings: &Path) -> Option<Option<PathBuf>> {
    let settings: serde_json::Value =
        serde_json::from_str(&encoding_rs::UTF_8.decode(&fs::read(settings).ok()?).0).ok()?;
    Some(environment::expand_home(settings.get("autoMemoryDirectory")?.as_str()?, environment::home().as_deref()))
}

/// The repository's root, or for a linked worktree its main checkout.
pub fn project_root(cwd: &Path) -> PathBuf {
    let Some(root) = environment::repository_root(cwd) else { return cwd.to_owned() };
    let main_checkout = || {
        let git_dir = root.join(fs::read_to_string(root.join(".git")).ok()?.strip_prefix("gitdir:")?.trim());
        let common = git_dir.join(fs::read_to_string(git_dir.join("commondir")).ok()?.trim()).canonicalize().ok()?;
        if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
    };
    main_checkout().unwrap_or_else(|| root.to_owned())
}

fn slug(root: &Path) -> String {
    const LONGEST: usize = 200;
    let root = root.to_string_lossy();
    let units: Vec<u16> = root.trim_start_matches(r"\\?\").encode_utf16().collect();
    let letter = |&unit: &u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let slug: String = units.iter().take(LONGEST).map(letter).collect();
    if units.len() <= LONGEST {
        return slug;
    }
    let hash = units.iter().fold(0i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into())).unsigned_abs();
    let places = std::iter::successors(Some(hash), |rest| Some(rest / 36).filter(|&rest| rest > 0));
    let digits: Vec<char> = places.filter_map(|place| char::from_digit(place % 36, 36)).collect();
    format!("{slug}-{}", digits.iter().rev().collect::<String>())
}

/// The subagent memories in a project.
pub fn subagent_directories(project: &Path) -> Vec<PathBuf> {
    SUBAGENT_FOLDERS.iter().flat_map(|folder| subfolders(&project.join(".claude").join(folder))).collect()
}

/// Every project and subagent memory of this user. Some may not exist.
pub fn all_directories() -> Vec<PathBuf> {
    let Some(config) = config_folder() else { return Vec::new() };
    let mut found: Vec<PathBuf> =
        subfolders(&config.join("projects")).iter().map(|project| project.join("memory")).collect();
    found.extend(subfolders(&config.join("agent-memory")));
    found.extend(
        [MANAGED_SETTINGS.into(), config.join("settings.json")]
            .iter()
            .filter_map(|file: &PathBuf| configured_directory(file)?),
    );
    for project in known_projects(&config) {
        found.extend(subagent_directories(&project));
        found.extend(memory_directory(&project));
    }
    found
}

/// The folders that the client has been run in. A slug cannot be turned back into its path.
fn known_projects(config: &Path) -> Vec<PathBuf> {
    #[derive(serde::Deserialize)]
    struct State {
        projects: std::collections::BTreeMap<PathBuf, serde::de::IgnoredAny>,
    }
    let folder = if variable("CLAUDE_CONFIG_DIR").is_some() { Some(config.to_owned()) } else { environment::home() };
    let state =
        folder.and_then(|folder| serde_json::from_slice::<State>(&fs::read(folder.join(".claude.json")).ok()?).ok());
    state.map_or_default(|state| state.projects.into_keys().collect())
}

/// The instruction files of the project whose memory is `directory`. Some may not exist.
pub fn instruction_files(directory: &Path) -> Vec<PathBuf> {
    let cwd = std::env::current_dir().ok().and_then(|cwd| cwd.canonicalize().ok());
    let owns = |project: &PathBuf| {
        memory_directory(project).and_then(|found| found.canonicalize().ok()).as_deref() == Some(directory)
    };
    let beside = || directory.ancestors().find(|folder| folder.ends_with(".claude"))?.parent().map(Path::to_owned);
    let project = cwd.filter(owns).map(|cwd| project_root(&cwd));
    let project = project.or_else(|| environment::repository_root(directory).map(Path::to_owned)).or_else(beside);
    project.iter().flat_map(|project| ["CLAUDE.md", ".claude/CLAUDE.md"].map(|name| project.join(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_has_one_dash_for_each_unit() {
        assert_eq!(slug(Path::new("/a/日本語")), "-a----");
        assert_eq!(slug(Path::new("/My_app😀")), "-My-app--");
    }

    #[test]
    fn a_long_slug_ends_in_a_hash() {
        assert_eq!(slug(Path::new(&format!("/{}", "a".repeat(250)))), format!("-{}-feo44x", "a".repeat(199)));
    }
}
