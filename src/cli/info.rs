//! The commands that only tell about dream: `explain`, `config`, `completions` and `man`.

use std::fmt::Write;

use clap::CommandFactory;

use super::args::{Cli, Place, Settings};
use super::target::Target;
use super::{Exit, output};
use crate::config::{self, Config, Layer};
use crate::error::{IoContext, Result};
use crate::host::environment::display;
use crate::host::locate;
use crate::memory::read::Scope;
use crate::outcome::Rule;
use crate::report::terminal::{BOLD, DIM, paint, safe};

pub fn explain(rule: Option<Rule>) -> Result<Exit> {
    let line = |rule: &Rule| format!("{} {}\n", paint(BOLD, format!("{rule:<19}")), rule.summary());
    let page = |rule: Rule| {
        format!(
            "{} {}\n\n{}\n",
            paint(BOLD, rule),
            paint(DIM, format!("(default level: {})", rule.default_level().name())),
            rule.explanation()
        )
    };
    output::styled(&rule.map_or_else(|| Rule::ALL.iter().map(line).collect(), page)).map(|()| Exit::Success)
}

/// Prints TOML, with each value's source in a comment.
pub fn config(place: &Place, settings: &Settings) -> Result<Exit> {
    let target =
        Target::new(locate::directory(place.dir.as_deref(), settings.layout.is_some())?, Scope::Live, settings)?;
    let layers = config::layers(&target.located.root, settings.as_config())?;
    let name = |layer: &Layer| layer.file.as_deref().map_or("the command line".to_owned(), display);
    let source = |is_set: &dyn Fn(&Config) -> bool, default: &str| {
        layers.iter().rfind(|layer| is_set(&layer.config)).map_or(default.to_owned(), name)
    };
    let (options, limits) = (&target.options, target.budget.hard);
    let mut out = paint(DIM, format!("# {}", display(&target.located.root))) + "\n";
    out.extend(target.state().map(|state| paint(DIM, format!("# journal: {}", display(&state.folder))) + "\n"));
    let line = |out: &mut String, key: &str, value: serde_json::Value, source: String| {
        let setting = if value.is_null() { format!("# {key} is not set") } else { format!("{key} = {value}") };
        _ = writeln!(out, "{:<40} {}", safe(&setting), paint(DIM, format!("# {source}")));
    };
    use serde_json::json;
    line(&mut out, "layout", json!(target.layout), source(&|config| config.layout.is_some(), "detected"));
    line(&mut out, "max-lines", json!(limits.lines), source(&|config| config.max_lines.is_some(), "the layout"));
    line(&mut out, "max-chars", json!(limits.chars), source(&|config| config.max_chars.is_some(), "the layout"));
    line(&mut out, "max-bytes", json!(limits.bytes), source(&|config| config.max_bytes.is_some(), "the layout"));
    line(
        &mut out,
        "stale-after",
        json!(options.stale_after),
        source(&|config| config.stale_after.is_some(), "default"),
    );
    line(&mut out, "week-start", json!(options.week_start), source(&|config| config.week_start.is_some(), "default"));
    line(&mut out, "only", json!(options.passes), source(&|config| config.only.is_some(), "default"));
    line(&mut out, "skip", json!(options.declined), source(&|config| !config.skip.is_empty(), "default"));
    out += "\n[rules]\n";
    for &rule in Rule::ALL {
        line(
            &mut out,
            rule.name(),
            json!(options.levels.of(rule)),
            source(&|config| config.rules.contains_key(&rule), "default"),
        );
    }
    for layer in &layers {
        let words = &layer.config.words;
        let added = words.added();
        if !words.is_empty() {
            _ = writeln!(
                out,
                "\n{}",
                paint(DIM, format!("# [words] from {}: {added} added, {} off", name(layer), json!(words.off)))
            );
        }
    }
    output::styled(&out).map(|()| Exit::Success)
}

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dream", &mut script);
    output::raw(&String::from_utf8_lossy(&script)).map(|()| Exit::Success)
}

pub fn man() -> Result<Exit> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page).cannot("write", "the manual page".as_ref())?;
    output::raw(&String::from_utf8_lossy(&page)).map(|()| Exit::Success)
}
