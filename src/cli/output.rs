//! Standard output and standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};

use super::args::Format;
use crate::error::{IoContext, Result};
use crate::host::environment;
use crate::report::{Failure, Report, github, html, json, sarif};

pub fn is_terminal() -> bool {
    io::stdout().is_terminal()
}

fn finish(result: io::Result<()>) -> Result<()> {
    // A reader that has had enough, such as `head`, is no failure.
    result
        .or_else(|cause| if cause.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) })
        .cannot("write to", "standard output".as_ref())
}

/// Byte for byte.
pub fn raw(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    finish(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

pub fn unstyled(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// With its styles on a terminal that wants them.
pub fn styled(text: &str) -> Result<()> {
    let wants_colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    if wants_colour { finish(anstream::stdout().write_all(text.as_bytes())) } else { raw(&unstyled(text)) }
}

/// The same on standard error, where a failure has nowhere to be told.
pub fn status(text: &str) {
    let wants_colour = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
    _ = if wants_colour {
        anstream::stderr().write_all(text.as_bytes())
    } else {
        io::stderr().write_all(unstyled(text).as_bytes())
    };
}

/// The reports in a format that is for programs. Nothing for text, which each command lays out itself.
pub fn document(format: Format, reports: &[Report], failures: &[Failure]) -> Result<Option<String>> {
    if let Some(file) = environment::variable("GITHUB_STEP_SUMMARY").filter(|_| format == Format::Github) {
        let summary = std::fs::OpenOptions::new().append(true).create(true).open(&file);
        summary
            .and_then(|mut summary| summary.write_all(github::job_summary(reports).as_bytes()))
            .cannot("write the job summary to", file.as_ref())?;
    }
    Ok(match format {
        Format::Text => None,
        Format::Json => Some(json::render(reports, failures)),
        Format::Github => Some(github::annotations(reports)),
        Format::Sarif => Some(sarif::render(reports)),
        Format::Html => Some(html::render(reports)),
    })
}
