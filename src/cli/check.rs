//! `dream check`.

use std::collections::BTreeMap;
use std::fs;

use rayon::prelude::*;

use super::args::Check;
use super::target::Target;
use super::{Exit, output};
use crate::error::Result;
use crate::host::claude;
use crate::host::locate::{self, Located};
use crate::memory::read::Scope;
use crate::outcome::Level;
use crate::report::{Failure, Report, Status, diagnostics, summary};
use crate::secrets;

pub fn run(args: &Check) -> Result<Exit> {
    let one = |(located, scope): (Located, Scope)| {
        let root = located.root.clone();
        check(args, located, scope)
            .map_or_else(|error| rayon::iter::Either::Right(Failure { root, error }), rayon::iter::Either::Left)
    };
    let (reports, failures): (Vec<Report>, Vec<Failure>) = directories(args)?.into_par_iter().partition_map(one);
    let has_failed =
        |report: &Report| report.count(Level::Error) > 0 || (args.strict && report.count(Level::Warning) > 0);
    match output::document(args.output.format, &reports, &failures)? {
        Some(document) if !reports.is_empty() => output::raw(&document)?,
        Some(_) => {}
        None => output::styled(
            &reports
                .iter()
                .map(|report| diagnostics::render(report, args.output.verbose, has_failed(report)))
                .collect::<Vec<_>>()
                .join("\n"),
        )?,
    }
    failures.iter().for_each(|failure| output::status(&summary::error(&failure.error)));
    Ok(if failures.is_empty() { Exit::failed_if(reports.iter().any(has_failed)) } else { Exit::Error })
}

fn directories(args: &Check) -> Result<Vec<(Located, Scope)>> {
    rayon::spawn(secrets::preload);
    let has_layout = args.settings.layout.is_some();
    if args.all {
        return Ok(locate::all()?.into_iter().map(|located| (located, Scope::Live)).collect());
    }
    let mut found = if args.paths.is_empty() { locate::to_check(None, has_layout)? } else { Vec::new() };
    for path in &args.paths {
        found.extend(locate::to_check(Some(path), has_layout)?);
    }
    Ok(found.into_iter().map(|found| (found.0.root.clone(), found)).collect::<BTreeMap<_, _>>().into_values().collect())
}

fn check(args: &Check, located: Located, scope: Scope) -> Result<Report> {
    let target = Target::new(located, scope, &args.settings)?;
    let memory = target.read()?;
    let read = |file: std::path::PathBuf| {
        Some(
            encoding_rs::UTF_8.decode(&fs::read(Some(file).filter(|file| file.is_file())?).ok()?).0.into_owned() + "\n",
        )
    };
    let instructions = || claude::instruction_files(&memory.root).into_iter().filter_map(read).collect();
    let findings = crate::check::check(&memory, &target.remembering_options(false)?, scope, args.strict, instructions)?;
    let report = Report { findings, ..target.report(&memory, Status::Checked) };
    if !args.all {
        super::abandon(memory);
    }
    Ok(report)
}
