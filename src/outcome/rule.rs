//! The stable names of everything that dream changes or reports. `docs/rules.md` explains each.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::sentences;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    Dates,
    Merge,
    Stale,
    Index,
    Digest,
}

impl Pass {
    /// In the order in which they run.
    pub const ALL: [Self; 5] = [Self::Dates, Self::Merge, Self::Stale, Self::Index, Self::Digest];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Hint,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Hint => "hint",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! rules {
    ($($variant:ident $name:literal $level:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        pub enum Rule {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn default_level(self) -> Level {
                match self {
                    $(Self::$variant => Level::$level,)*
                }
            }
        }
    };
}

rules! {
    // Changes.
    Date "date" Warning,
    Merge "merge" Warning,
    Repeat "repeat" Warning,
    Archive "archive" Warning,
    Restore "restore" Warning,
    DropEntry "drop-entry" Warning,
    DropPointer "drop-pointer" Warning,
    Relink "relink" Warning,
    Finished "finished" Warning,
    AddPointer "add-pointer" Warning,
    MoveSection "move-section" Warning,
    ShortenHook "shorten-hook" Warning,
    Demote "demote" Warning,
    Pack "pack" Warning,
    History "history" Warning,
    Digest "digest" Warning,
    // Findings, the most pressing first.
    OverLimit "over-limit" Error,
    Secret "secret" Warning,
    Unreadable "unreadable" Warning,
    NearLimit "near-limit" Warning,
    DeadPointer "dead-pointer" Warning,
    Orphan "orphan" Warning,
    Frontmatter "frontmatter" Warning,
    SummaryLength "summary-length" Warning,
    TooManyTags "too-many-tags" Warning,
    Blocked "blocked" Hint,
    StaleLimit "stale-limit" Hint,
    Conflict "conflict" Hint,
    PossibleDuplicate "possible-duplicate" Hint,
    DateConflict "date-conflict" Hint,
    Undated "undated" Hint,
    PossibleDate "possible-date" Hint,
    AmbiguousDate "ambiguous-date" Hint,
    PossiblyStale "possibly-stale" Hint,
    VagueDate "vague-date" Hint,
    DanglingLink "dangling-link" Hint,
    RepeatsClaudeMd "repeats-claude-md" Hint,
    PromoteFeedback "promote-feedback" Hint,
    MissingWhy "missing-why" Hint,
}

impl Rule {
    /// Whether its changes move text, word for word, to their second file.
    pub fn moves_text(self) -> bool {
        matches!(self, Self::MoveSection | Self::Demote | Self::Finished | Self::History)
    }

    /// This rule's section of the rules page, without its heading.
    pub fn explanation(self) -> &'static str {
        const PAGE: &str = include_str!("../../docs/rules.md");
        let section = PAGE.split_once(&format!("### {self}\n")).map_or("", |(_, rest)| rest);
        section.split("\n##").next().unwrap_or(section).trim()
    }

    /// The first sentence of its explanation, on one line.
    pub fn summary(self) -> String {
        sentences::split(self.explanation()).next().unwrap_or_default().replace('\n', " ")
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let nearest = Self::ALL.iter().min_by_key(|rule| strsim::levenshtein(rule.name(), name));
        match nearest {
            Some(&rule) if rule.name() == name => Ok(rule),
            Some(rule) if strsim::levenshtein(rule.name(), name) <= 3 => {
                Err(format!("no such rule; did you mean `{rule}`?"))
            }
            _ => Err("no such rule; `dream explain` lists them".to_owned()),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_rules_page_explains_every_rule() {
        for rule in super::Rule::ALL {
            assert!(rule.explanation().len() > 40, "{rule}");
        }
    }
}
