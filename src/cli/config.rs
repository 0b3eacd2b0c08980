//! `dream config`: the settings in force as TOML, with each value's source in a comment.

use serde_json::{Value, json};

use super::args::{Place, Settings};
use super::target::Target;
use super::{Exit, output};
use crate::config::{self, Config, Layer};
use crate::error::Result;
use crate::host::environment::display;
use crate::memory::read::Scope;
use crate::outcome::Rule;
use crate::report::terminal::{DIM, paint, safe};

pub fn run(place: &Place, settings: &Settings) -> Result<Exit> {
    let target = Target::at(place, Scope::Live, settings)?;
    let layers = config::layers(&target.located.root, settings.as_config())?;
    let source = |is_set: &dyn Fn(&Config) -> bool, default: &str| {
        layers.iter().rfind(|layer| is_set(&layer.config)).map_or(default.to_owned(), name)
    };
    // Unlike the other keys, `skip` adds up.
    let skipping: Vec<String> = layers.iter().filter(|layer| !layer.config.skip.is_empty()).map(name).collect();
    let (options, limits) = (&target.options, target.budget.hard);
    let mut out = comment(&display(&target.located.root));
    out.extend(target.state().map(|state| comment(&format!("journal: {}", display(&state.folder)))));
    out.extend([
        line("layout", &json!(target.layout), &source(&|config| config.layout.is_some(), "detected")),
        line("max-lines", &json!(limits.lines), &source(&|config| config.max_lines.is_some(), "the layout")),
        line("max-chars", &json!(limits.chars), &source(&|config| config.max_chars.is_some(), "the layout")),
        line("max-bytes", &json!(limits.bytes), &source(&|config| config.max_bytes.is_some(), "the layout")),
        line("stale-after", &json!(options.stale_after), &source(&|config| config.stale_after.is_some(), "default")),
        line("week-start", &json!(options.week_start), &source(&|config| config.week_start.is_some(), "default")),
        line("only", &json!(options.passes), &source(&|config| config.only.is_some(), "default")),
        line(
            "skip",
            &json!(options.declined),
            &if skipping.is_empty() { "default".to_owned() } else { skipping.join(" and ") },
        ),
    ]);
    out += "\n[rules]\n";
    for &rule in Rule::ALL {
        out += &line(
            rule.name(),
            &json!(options.levels.of(rule)),
            &source(&|config| config.rules.contains_key(&rule), "default"),
        );
    }
    for layer in layers.iter().filter(|layer| !layer.config.words.is_empty()) {
        let words = &layer.config.words;
        out += "\n";
        out += &comment(&format!("[words] from {}: {} added, {} off", name(layer), words.added(), json!(words.off)));
    }
    output::styled(&out).map(|()| Exit::Success)
}

fn name(layer: &Layer) -> String {
    layer.file.as_deref().map_or("the command line".to_owned(), display)
}

fn comment(text: &str) -> String {
    paint(DIM, format!("# {text}")) + "\n"
}

fn line(key: &str, value: &Value, source: &str) -> String {
    let setting = if value.is_null() { format!("# {key} is not set") } else { format!("{key} = {value}") };
    format!("{:<40} {}", safe(&setting), comment(source))
}
