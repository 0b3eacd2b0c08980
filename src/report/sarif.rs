//! SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, annotation_prefix, sentence};
use crate::outcome::{Level, Rule};

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

fn level(level: Level) -> &'static str {
    if level <= Level::Hint { "note" } else { level.name() }
}

fn rule(rule: Rule) -> Value {
    json!({
        "id": rule.name(),
        "shortDescription": { "text": rule.summary() },
        "help": { "text": rule.explanation(), "markdown": rule.explanation() },
        "defaultConfiguration": { "level": level(rule.default_level()) },
    })
}

pub fn render(reports: &[Report]) -> String {
    let (mut results, mut rules) = (Vec::new(), BTreeSet::new());
    for report in reports {
        let prefix = annotation_prefix(&report.root);
        for (finding, command) in report.annotations() {
            let uri = utf8_percent_encode(&format!("{prefix}{}", finding.files[0]), ESCAPED_IN_URI).to_string();
            let line = finding.line();
            let message = sentence(&finding) + &command.map_or_default(|command| format!(". Run: {command}"));
            rules.insert(finding.rule);
            results.push(json!({
                "ruleId": finding.rule.name(),
                "level": level(finding.level),
                // In a SARIF message, brackets make a link and braces a placeholder.
                "message": { "text": message.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}") },
                "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": { "startLine": line } } }],
                "partialFingerprints": { "dream/v1": finding.id },
            }));
        }
    }
    let driver = json!({ "name": "dream", "version": env!("CARGO_PKG_VERSION"), "rules": rules.into_iter().map(rule).collect::<Vec<_>>() });
    super::json::pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "utf16CodeUnits", "results": results }],
    }))
}
