//! `dream.toml`, and how its layers combine with the command line.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::calendar::Weekday;
use crate::error::{Error, IoContext, Result};
use crate::host::budget::Limits;
use crate::host::environment;
use crate::host::layout::Layout;
use crate::lexicon::UserWords;
use crate::outcome::{Level, Pass, Rule};

const FILE_NAME: &str = "dream.toml";
const LARGEST_FILE: u64 = 1 << 20;

/// One layer of settings, or all of them combined.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub layout: Option<Layout>,
    pub max_lines: Option<std::num::NonZeroUsize>,
    pub max_chars: Option<std::num::NonZeroUsize>,
    pub max_bytes: Option<std::num::NonZeroUsize>,
    pub stale_after: Option<u32>,
    pub week_start: Option<Weekday>,
    pub only: Option<Vec<Pass>>,
    pub skip: Vec<String>,
    pub rules: BTreeMap<Rule, Level>,
    pub words: UserWords,
}

/// Settings, and the file that they came from: none for the command line.
#[derive(Clone, Debug)]
pub struct Layer {
    pub file: Option<PathBuf>,
    pub config: Config,
}

/// The layers that apply to `directory`, weakest first.
pub fn layers(directory: &Path, flags: Config) -> Result<Vec<Layer>> {
    let user =
        environment::config_folder().map(|folder| folder.join("dream").join(FILE_NAME)).filter(|file| file.exists());
    let nearest = directory.ancestors().map(|folder| folder.join(FILE_NAME)).find(|file| file.exists());
    let nearest = nearest.filter(|file| Some(file) != user.as_ref());
    let from_file = |file: PathBuf| Ok(Layer { config: read(&file)?, file: Some(file) });
    user.into_iter().chain(nearest).map(from_file).chain([Ok(Layer { file: None, config: flags })]).collect()
}

fn read(file: &Path) -> Result<Config> {
    let invalid = |cause: &str| {
        Error::new(
            format!("{} is not valid: {}", file.display(), cause.trim_end()),
            "fix the file; docs/configuration.md lists the keys",
        )
    };
    let metadata = fs::metadata(file).cannot("read", file)?;
    if !metadata.is_file() || metadata.len() > LARGEST_FILE {
        return Err(invalid("it must be a regular file of at most 1 MiB"));
    }
    let bytes = fs::read(file).cannot("read", file)?;
    let (source, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    if has_errors {
        return Err(invalid("it is not UTF-8"));
    }
    let config: Config = toml::from_str(&source).map_err(|cause| invalid(&cause.to_string()))?;
    config.words.validate().map_err(|cause| invalid(&cause))?;
    Ok(config)
}

impl Config {
    pub fn combine(layers: &[Layer]) -> Self {
        let mut all = Self::default();
        for layer in layers.iter().map(|layer| layer.config.clone()) {
            all.layout = layer.layout.or(all.layout);
            all.max_lines = layer.max_lines.or(all.max_lines);
            all.max_chars = layer.max_chars.or(all.max_chars);
            all.max_bytes = layer.max_bytes.or(all.max_bytes);
            all.stale_after = layer.stale_after.or(all.stale_after);
            all.week_start = layer.week_start.or(all.week_start);
            all.only = layer.only.or(all.only);
            all.skip.extend(layer.skip);
            all.rules.extend(layer.rules);
            all.words.extend(layer.words);
        }
        all
    }

    pub fn limits(&self) -> Limits {
        Limits {
            lines: self.max_lines.map(usize::from),
            chars: self.max_chars.map(usize::from),
            bytes: self.max_bytes.map(usize::from),
        }
    }
}
