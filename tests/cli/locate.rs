//! Finding memory as Claude Code does.

use std::fs;

use crate::sandbox::{Sandbox, TODAY, slug};

fn chosen(sandbox: &Sandbox) -> String {
    let output: serde_json::Value =
        serde_json::from_str(&sandbox.dream(&["--dry-run", "--format", "json"]).expect(0).stdout).unwrap();
    output["directories"][0]["path"].as_str().unwrap().to_owned()
}

#[test]
fn a_worktree_shares_the_memory_of_its_main_checkout() {
    let mut sandbox = Sandbox::new().at("my app");
    sandbox.write("src/main.rs", "");
    sandbox.commit("2026-01-01T00:00:00Z");
    sandbox.git("2026-01-01T00:00:00Z", "worktree add -q ../side");
    let memory = format!(".claude/projects/{}/memory", slug(&sandbox.memory));
    fs::create_dir_all(sandbox.home.join(&memory)).unwrap();
    for cwd in ["my app", "my app/src", "side/src"] {
        sandbox.cwd = sandbox.home.join(cwd);
        assert_eq!(chosen(&sandbox), format!("/HOME/{memory}"));
    }
    sandbox.dream(&["--dry-run"]).says("Claude Code's memory for this project");
}

#[test]
fn settings_and_variables_move_it() {
    let mut sandbox = Sandbox::new().at("app");
    sandbox.cwd = sandbox.memory.clone();
    let default = format!("config/projects/{}/memory", slug(&sandbox.memory));
    [&default, "users", "locals"].iter().for_each(|folder| sandbox.write(&format!("../{folder}/MEMORY.md"), ""));
    sandbox.variables.push(("CLAUDE_CONFIG_DIR", sandbox.home.join("config").display().to_string()));
    assert_eq!(chosen(&sandbox), format!("/HOME/{default}"));
    sandbox.write("../config/settings.json", r#"{"autoMemoryDirectory": "~/users"}"#);
    assert_eq!(chosen(&sandbox), "/HOME/users");
    sandbox.write(".claude/settings.local.json", r#"{"autoMemoryDirectory": "~/locals"}"#);
    assert_eq!(chosen(&sandbox), "/HOME/locals");
    sandbox.write(".claude/settings.local.json", r#"{"autoMemoryDirectory": "relative"}"#);
    assert_eq!(chosen(&sandbox), format!("/HOME/{default}"));
}

#[test]
fn all_goes_on_past_a_bad_directory() {
    let sandbox = Sandbox::new()
        .at(".claude/projects/a/memory")
        .filled_from("overgrown")
        .at(".claude/agent-memory/reviewer")
        .filled_from("agent-memory/reviewer");
    let sandbox = sandbox.at(".claude/projects/bad/memory");
    sandbox.write("dream.toml", "nonsense = 1");
    let outcome = sandbox.dream(&["--all", "--today", TODAY]).expect(2).says("unknown field `nonsense`");
    insta::assert_snapshot!(outcome.stderr.split("error:").next().unwrap());
    sandbox.dream(&["check", ".claude/projects/a/memory", ".claude/agent-memory/reviewer"]).expect(0);
}
