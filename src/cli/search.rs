//! `dream search`.

use serde_json::json;

use super::args::{Search, Settings};
use super::target::Target;
use super::{Exit, output};
use crate::error::{Error, Result};
use crate::host::environment::display;
use crate::memory::read::Scope;
use crate::report::terminal::{CYAN, DIM, YELLOW, paint, safe};
use crate::report::{json, shell};
use crate::search::{Hit, Query, search};
use crate::text;

pub fn run(args: &Search) -> Result<Exit> {
    let settings = Settings { today: args.today, layout: args.layout, ..Settings::default() };
    let target = Target::at(&args.place, Scope::WithArchive, &settings)?;
    let query = Query::parse(&args.query, &target.options);
    if query.terms.is_empty() && query.period.is_none() {
        return Err(Error::new(
            format!("`{}` has no word to look for", args.query),
            "give words, a period such as \"last week\", or both",
        ));
    }
    let hits = search(&target.read()?, &target.options, &query, args.limit.get());
    let period = query.period.as_ref().and_then(|days| Some((days.start, days.end.plus_days(-1)?)));
    if args.format == "json" {
        let period = period.map(|(from, to)| json!({ "from": from, "to": to }));
        output::raw(&json::pretty(
            &json!({ "version": 1, "directory": target.located.root.to_string_lossy(), "period": period, "hits": hits }),
        ))?;
        return Ok(Exit::Success);
    }
    let paths = shell::Paths::new(&target.located.root);
    let line = |hit: &Hit| {
        let archived = if hit.archived { paint(YELLOW, " archived") } else { String::new() };
        format!(
            "{} {}{archived}\n    {}\n",
            paint(CYAN, format!("{}:{}", paths.plain(&hit.file), hit.line)),
            paint(DIM, hit.date),
            safe(&hit.snippet)
        )
    };
    output::styled(&hits.iter().map(line).collect::<String>())?;
    let within = period.map_or_default(|(from, to)| format!(", from {from} to {to}"));
    if hits.is_empty() || period.is_some() {
        output::status(
            &(paint(DIM, format!("{} in {}{within}.", text::count(hits.len(), "hit"), display(&target.located.root)))
                + "\n"),
        );
    }
    Ok(Exit::Success)
}
