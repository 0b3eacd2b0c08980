//! `dream check`.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, note};

fn troubled() -> Sandbox {
    let index = "- [鍵の置き場所](keys.md) と [消えたメモ](gone.md)\n- [Bad](bad.md) · [Cut](cut.md)\n";
    let keys = note("reference", "keys", concat!("本番のパスワードは k9Xq2", "mZp81 です。"));
    Sandbox::with(&[
        ("MEMORY.md", index),
        ("keys.md", &keys),
        ("bad.md", &note("project", "fix: it", "a")),
        ("cut.md", &note("project", "PR #762 done", "b")),
        ("lost.md", "c\n"),
    ])
}

#[test]
fn names_what_the_host_cuts() {
    assert_snapshot!(Sandbox::of_fixture("overgrown").on_memory("check").expect(1).stdout);
}

#[test]
fn warnings_pass_unless_raised_or_strict() {
    let sandbox = troubled();
    assert_snapshot!(sandbox.run("check").stdout);
    sandbox.on_memory("check --deny orphan").expect(1);
    sandbox.on_memory("check --strict").expect(1).says("pending");
    sandbox.write("dream.toml", "[rules]\nsecret = 'error'\nfrontmatter = 'off'\n");
    assert_eq!(sandbox.rules("findings", "check"), ["secret", "dead-pointer", "orphan"]);
    sandbox.on_memory("check").expect(1);
    sandbox.run("check --warn secret");
    Sandbox::of_fixture("healthy").run("check --strict");
}

#[test]
fn each_limit_fails_alone_and_counts_utf16_units() {
    let lines = |count: usize, line: &str| Sandbox::with(&[("MEMORY.md", &format!("{line}\n").repeat(count))]);
    lines(201, "x").on_memory("check").expect(1).says("1 over the limit of 200");
    lines(146, &"x".repeat(350)).on_memory("check").expect(1).says("54 left of 200");
    assert!(lines(100, &"я".repeat(190)).rules("findings", "check").is_empty());
    assert_eq!(lines(160, "あ").rules("findings", "check"), ["near-limit"]);
}

#[test]
fn finds_the_memory_in_a_repository_without_a_home() {
    let mut sandbox = Sandbox::new().at("repo/.claude/agent-memory/reviewer").filled_from("agent-memory/reviewer");
    sandbox.write("../../../docs/memory/MEMORY.md", "# Fine\n");
    sandbox.write("../../../.git/HEAD", "");
    sandbox.cwd = sandbox.home.join("repo");
    let output = sandbox.command(env!("CARGO_BIN_EXE_dream")).arg("check").env_remove("HOME").output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.code() == Some(1) && text.contains("subagent layout") && text.contains("docs/memory"),
        "{text}"
    );
    sandbox.dream(&["check", "docs/memory/MEMORY.md"]).expect(0);
    assert!(!sandbox.home.join(".local").exists());
}

#[test]
fn a_strict_check_gives_hints() {
    let sandbox = Sandbox::new().at("repo/.claude/agent-memory/a");
    sandbox.write("../../../CLAUDE.md", "Always run the formatter before you commit any change.\n");
    sandbox.write(
        "format.md",
        note("feedback", "format", "Always run the formatter before you commit any change.\n\n**Why:** noise."),
    );
    sandbox.write("squash.md", note("feedback", "squash", "Squash. The user said so for the second time."));
    sandbox.write("MEMORY.md", "- [a](format.md)\n- [b](squash.md)\n");
    assert_eq!(sandbox.rules("findings", "check --strict"), ["repeats-claude-md", "promote-feedback", "missing-why"]);
    sandbox.run("check --strict");
}

#[test]
fn speaks_to_github_and_code_scanning() {
    let mut sandbox = troubled();
    sandbox.variables.push(("GITHUB_STEP_SUMMARY", sandbox.home.join("summary.md").display().to_string()));
    assert_snapshot!(sandbox.run("check --format github").stdout + &sandbox.read("../summary.md"));
    assert_snapshot!(sandbox.run("check --format sarif --allow frontmatter,orphan,secret").stdout);
}

#[test]
fn a_raised_rule_is_looked_for_without_strict() {
    let sandbox = Sandbox::with(&[("MEMORY.md", "- It broke recently.\n- It was fixed yesterday.\n")]);
    sandbox.run("check");
    assert_eq!(sandbox.rules("findings", "check --deny vague-date"), ["vague-date"]);
}
