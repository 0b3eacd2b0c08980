//! A job as systemd, launchd and cron each want it written.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Job;
use crate::report::shell;

/// One word of a unit file, in which `%` would open a specifier.
fn unit_word(word: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '%' => "%%".to_owned(),
        _ if c.is_ascii_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", word.chars().map(escape).collect::<String>())
}

pub fn service(job: &Job) -> String {
    let environment: String = job
        .environment
        .iter()
        .map(|(name, value)| format!("Environment={}\n", unit_word(&format!("{name}={value}"))))
        .collect();
    let command = job.command.iter().map(|word| unit_word(word)).collect::<Vec<_>>().join(" ");
    // The `:` before the program turns off `$` expansion in its arguments.
    format!(
        "[Unit]\nDescription=Consolidate agent memory with dream\n\n[Service]\nType=oneshot\nNice=10\n{environment}ExecStart=\":{}\n",
        &command[1..]
    )
}

pub fn timer(job: &Job) -> String {
    format!(
        "[Unit]\nDescription=Consolidate agent memory every night\n\n[Timer]\nOnCalendar=*-*-* {}:00\nPersistent=true\n\n[Install]\nWantedBy=timers.target\n",
        job.at
    )
}

pub fn agent(job: &Job, label: &str) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "PascalCase")]
    struct Agent<'a> {
        label: &'a str,
        program_arguments: &'a [String],
        environment_variables: BTreeMap<&'a str, &'a str>,
        /// launchd makes up on waking for a time that passed in sleep.
        start_calendar_interval: BTreeMap<&'a str, u32>,
        process_type: &'a str,
    }
    let agent = Agent {
        label,
        program_arguments: &job.command,
        environment_variables: job.environment.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect(),
        start_calendar_interval: [("Hour", job.at.hour), ("Minute", job.at.minute)].into(),
        process_type: "Background",
    };
    let mut xml = Vec::new();
    plist::to_writer_xml(&mut xml, &agent).expect("writing to memory cannot fail");
    String::from_utf8_lossy_owned(xml) + "\n"
}

pub fn cron_line(job: &Job) -> String {
    let environment = job.environment.iter().map(|(name, value)| format!("{name}={}", shell::quote(value)));
    let command = environment.chain(job.command.iter().map(|word| shell::quote(word))).collect::<Vec<_>>().join(" ");
    // To cron, a bare `%` is a line end.
    format!("{} {} * * * {}", job.at.minute, job.at.hour, command.replace('%', r"\%"))
}
