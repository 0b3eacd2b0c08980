//! The timer, against stand-ins for the service managers.

use std::fs;

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

const ODD_PATH: &str = "100% 記憶 & $HOME \"x\"/memory";

/// With nothing on the path but managers that record their arguments and exit with `code`.
fn with_managers(code: i32) -> Sandbox {
    // A home in memory may forbid running programs.
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("managers-{code}"));
    static WRITTEN: std::sync::Mutex<Vec<i32>> = std::sync::Mutex::new(Vec::new());
    let mut written = WRITTEN.lock().unwrap();
    let mut sandbox = Sandbox::new().at(ODD_PATH).filled_from("overgrown");
    if !written.contains(&code) {
        let script = format!(
            "mkdir -p \"$0\"; for name in systemctl launchctl; do printf '#!/bin/sh\\necho \"$@\" >> \"$HOME/calls\"; exit {code}\\n' > \"$0/$name\"; chmod +x \"$0/$name\"; done"
        );
        assert!(sandbox.command("sh").args(["-c", &script]).arg(&folder).status().unwrap().success());
        written.push(code);
    }
    sandbox
        .variables
        .extend([("PATH", folder.display().to_string()), ("CLAUDE_CONFIG_DIR", "/opt/50% claude".to_owned())]);
    sandbox
}

fn general(text: &str) -> String {
    text.replace(env!("CARGO_BIN_EXE_dream"), "/bin/dream").replace(env!("CARGO_TARGET_TMPDIR"), "")
}

#[test]
fn print_shows_the_units_and_installs_nothing() {
    let sandbox = with_managers(0);
    assert_snapshot!(general(
        &sandbox.run("schedule install --print --scheduler systemd --at 4:05 --only dates,index").stdout
    ));
    assert!(!sandbox.home.join("calls").exists() && !sandbox.home.join(".config").exists());
}

#[test]
fn the_agents_command_runs_in_an_empty_environment() {
    let sandbox = with_managers(0);
    sandbox.run("schedule install --scheduler launchd");
    let agent = plist::Value::from_file(sandbox.home.join("Library/LaunchAgents/dream-memory.nightly.plist"))
        .unwrap()
        .into_dictionary()
        .unwrap();
    let command: Vec<&str> =
        agent["ProgramArguments"].as_array().unwrap().iter().map(|word| word.as_string().unwrap()).collect();
    let variables = agent["EnvironmentVariables"]
        .as_dictionary()
        .unwrap()
        .iter()
        .map(|(name, value)| (name, value.as_string().unwrap()));
    assert!(
        std::process::Command::new(command[0])
            .args(&command[1..])
            .env_clear()
            .envs(variables)
            .current_dir("/")
            .output()
            .unwrap()
            .status
            .success()
    );
    sandbox.run("check");
    sandbox.dream(&["schedule", "status"]).expect(0).says("succeeded");
}

#[test]
fn install_status_and_remove() {
    let sandbox = with_managers(0);
    sandbox.run("schedule install --scheduler systemd");
    sandbox.dream(&["schedule", "status"]).expect(0).says("03:30").says("none yet");
    sandbox.dream(&["--scheduled", "missing"]).expect(2);
    sandbox.dream(&["schedule", "status"]).expect(1).says("failed");
    sandbox.dream(&["schedule", "remove"]).expect(0);
    assert_eq!(fs::read_dir(sandbox.home.join(".config/systemd/user")).unwrap().count(), 0);
    assert_snapshot!(fs::read_to_string(sandbox.home.join("calls")).unwrap());
}

#[test]
fn without_a_service_manager_there_is_a_cron_line() {
    let sandbox = with_managers(1);
    assert_snapshot!(general(&sandbox.on_memory("schedule install --scheduler systemd").expect(2).stderr));
    assert!(!sandbox.home.join(".config").exists());
}

#[test]
fn a_scheduled_run_waits_for_quiet_and_repeats_nothing_undone() {
    let sandbox = Sandbox::with(&[("MEMORY.md", "- [a](a.md)\n")]);
    let note = "## 2026-03-05\n\nIt broke yesterday.\n";
    fs::write(sandbox.memory.join("a.md"), note).unwrap();
    sandbox.run("--scheduled").says("waits for another night");
    sandbox.write_on("2026-03-05", "a.md", note);
    sandbox.write_on("2026-03-05", "MEMORY.md", "- [a](a.md)\n");
    sandbox.run("--scheduled --dry-run");
    assert!(
        sandbox.read("../.local/state/dream/last-report.txt").contains("+It broke on 2026-03-04.")
            && sandbox.read("a.md") == note
    );
    sandbox.run("--scheduled").says("Run 1");
    sandbox.run("undo");
    sandbox.run("--scheduled").says("Nothing to change");
    sandbox.run("").says("Run 3");
}
