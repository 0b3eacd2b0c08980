//! The ways in which people keep memory. A layout is only a description: the passes are shared.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::budget::{Budget, Counting, Limits, Overflow};
use crate::calendar::Day;
use crate::memory::paths;

pub const INDEX: &str = "MEMORY.md";
pub const PROFILE: &str = "Profile.md";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// Claude Code's MEMORY.md and topic files
    Claude,
    /// The same for a Claude Code subagent
    Subagent,
    /// An OpenClaw workspace: MEMORY.md and memory/
    Openclaw,
    /// MEMORY.md beside one file per day
    Logs,
    /// Profile.md, Topics/, DailyNote/ and Rules/
    Vault,
}

/// What a file is to its layout, which decides what may happen to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The file that loads at start.
    Index,
    Topic,
    /// The record of a day: never merged, renamed or archived, and its lines never shift.
    Log,
    /// Put aside by the owner or the host: never an orphan, merged or archived.
    SetAside,
    /// Read for its links, and never edited.
    Reserved,
    /// In dream's archive.
    Archived,
}

/// What the file that loads at start is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexStyle {
    /// Pointers, from which every topic must be reachable.
    Pointers,
    /// The facts themselves.
    Facts,
    /// Dated lines about the user.
    Profile,
}

#[derive(Clone, Copy, Debug)]
pub struct Description {
    pub index: &'static str,
    pub style: IndexStyle,
    pub budget: Budget,
    /// The folders that the layout has.
    pub folders: &'static [&'static str],
    /// Whether all else in the directory, but the index, is none of dream's business.
    pub has_only_folders: bool,
    /// Where new topic files go.
    pub topics: &'static str,
    /// Where monthly digests go, in a layout that has logs.
    pub digests: Option<&'static str>,
    /// Whether a date in a topic's name is that of its last addition, rather than its own.
    pub names_carry_last_edit: bool,
}

impl Layout {
    pub fn describe(self) -> Description {
        let budget = |hard| Budget { hard, counting: Counting::Everything, overflow: Overflow::Tail, soft_percent: 80 };
        let subagent = Description {
            index: INDEX,
            style: IndexStyle::Pointers,
            budget: budget(Limits { lines: Some(200), chars: Some(25_000), bytes: None }),
            folders: &[],
            has_only_folders: false,
            topics: "",
            digests: None,
            names_carry_last_edit: false,
        };
        match self {
            Self::Subagent => subagent,
            Self::Claude => Description {
                budget: Budget { counting: Counting::WithoutFrontmatterAndComments, ..subagent.budget },
                ..subagent
            },
            Self::Logs => Description {
                style: IndexStyle::Facts,
                budget: Budget {
                    overflow: Overflow::Nothing,
                    ..budget(Limits { bytes: Some(8 * 1024), ..Limits::default() })
                },
                digests: Some("digests/"),
                ..subagent
            },
            Self::Openclaw => Description {
                style: IndexStyle::Facts,
                budget: Budget {
                    overflow: Overflow::Middle,
                    ..budget(Limits { chars: Some(20_000), ..Limits::default() })
                },
                folders: &["memory"],
                has_only_folders: true,
                topics: "memory/",
                digests: Some("memory/digests/"),
                ..subagent
            },
            Self::Vault => Description {
                index: PROFILE,
                style: IndexStyle::Profile,
                budget: Budget {
                    soft_percent: 100,
                    overflow: Overflow::Nothing,
                    ..budget(Limits { chars: Some(2_500), ..Limits::default() })
                },
                folders: &["Topics", "DailyNote", "Rules"],
                has_only_folders: false,
                topics: "Topics/",
                digests: Some("DailyNote/Digests/"),
                names_carry_last_edit: true,
            },
        }
    }

    /// The role of any file but the index.
    pub fn role(self, path: &str) -> Role {
        const SET_ASIDE: [&str; 6] = ["archive", "_archive", "team", "logs", "sessions", "proposals"];
        let within = |folder: &str| paths::folders(path).any(|name| name == folder);
        match self {
            _ if path.starts_with(paths::ARCHIVE) => Role::Archived,
            Self::Vault if path.starts_with("Rules/") => Role::Reserved,
            Self::Openclaw if within("dreaming") || within("imports") => Role::Reserved,
            _ if self.describe().digests.is_some_and(|digests| path.starts_with(digests)) => Role::SetAside,
            Self::Vault if path.starts_with("DailyNote/") && Day::find(paths::stem(path)).is_some() => Role::Log,
            Self::Logs | Self::Openclaw if opens_with_date(paths::stem(path)) => Role::Log,
            Self::Vault if !path.starts_with("Topics/") => Role::SetAside,
            _ if SET_ASIDE.into_iter().any(within) => Role::SetAside,
            _ => Role::Topic,
        }
    }
}

/// Whether `path` is the index of some layout.
pub fn is_index_name(path: &str) -> bool {
    [INDEX, PROFILE].iter().any(|name| path.eq_ignore_ascii_case(name))
}

pub fn opens_with_date(name: &str) -> bool {
    Day::find_all(name).next().is_some_and(|(range, _)| range.start == 0)
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
