//! Choosing among changes, and a note's text staying text in every format.

use std::process::Stdio;

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, TODAY, note};

fn two_dates() -> Sandbox {
    Sandbox::with(&[
        ("MEMORY.md", "- [a](a.md)\n"),
        ("a.md", "## 2026-03-05\n\nIt broke yesterday.\n\nThe fix lands tomorrow.\n"),
    ])
}

fn answer(sandbox: &Sandbox, input: &str) -> String {
    sandbox.answering(input, &["--interactive", "--today", TODAY, "memory"]).expect(0).stderr
}

#[test]
fn interactive_makes_only_what_was_accepted() {
    let sandbox = two_dates();
    assert_snapshot!(answer(&sandbox, "?\nn\ny\n"));
    assert_eq!(sandbox.read("a.md"), "## 2026-03-05\n\nIt broke yesterday.\n\nThe fix lands on 2026-03-06.\n");
    answer(&sandbox, "N\n");
    assert_eq!(sandbox.run("--dry-run").stdout, "", "never again");
    let sandbox = two_dates();
    answer(&sandbox, "y\nq\n");
    assert_eq!(sandbox.read("a.md"), "## 2026-03-05\n\nIt broke on 2026-03-04.\n\nThe fix lands tomorrow.\n");
}

#[test]
fn interactive_takes_a_suggestion() {
    let sandbox = Sandbox::with(&[("MEMORY.md", "- [a](a.md)\n")]);
    sandbox.write_on("2025-01-01", "a.md", note("project", "old work", "Half done."));
    answer(&sandbox, "y\n");
    assert!(sandbox.has(".dream/archive/a.md"));
}

#[test]
fn skipping_a_change_plans_the_rest_again() {
    let sandbox = Sandbox::of_fixture("overgrown");
    let plan = sandbox.json("--dry-run");
    let moved = plan["changes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|change| change["message"].as_str().unwrap().starts_with("\"Payments\""))
        .unwrap();
    sandbox.run(&format!("--skip {}", moved["id"].as_str().unwrap()));
    let index = sandbox.read("MEMORY.md");
    assert!(index.contains("## Payments\n") && index.lines().count() <= 140);
}

#[test]
fn stat_gives_the_summary_alone_and_colour_is_only_for_those_who_want_it() {
    let mut sandbox = two_dates();
    assert_snapshot!(sandbox.run("--dry-run --stat").stdout);
    sandbox.variables.push(("CLICOLOR_FORCE", "1".to_owned()));
    let preview = sandbox.run("--dry-run");
    assert!(preview.stderr.contains('\x1B') && !preview.stdout.contains('\x1B'));
    sandbox.variables.push(("NO_COLOR", "1".to_owned()));
    assert!(!sandbox.run("--dry-run").stderr.contains('\x1B'));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::of_fixture("overgrown");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox
        .command(env!("CARGO_BIN_EXE_dream"))
        .args(["--dry-run", "overgrown"])
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("Broken pipe"));
}

#[test]
fn a_notes_text_stays_text() {
    let name = "a $(touch pwned) 'b\n::error::c.md";
    let mut sandbox = Sandbox::with(&[(
        "MEMORY.md",
        "- <script>alert(1)</script> \x1B]0;title\x07 broke yesterday [x](gone\x1B[2J.md) and more\n",
    )]);
    sandbox.write_on("2025-01-01", name, note("project", "old", "Text."));
    sandbox.variables.push(("CLICOLOR_FORCE", "1".to_owned()));
    for text in [
        sandbox.run("--dry-run -v").stderr,
        sandbox.on_memory("check --strict").stdout,
        sandbox.run("search broke").stdout,
    ] {
        assert!(!text.contains("\x1B]") && !text.contains("\x1B[2J") && !text.contains('\x07'), "{text:?}");
    }
    let page = sandbox.run("--dry-run --format html").stdout;
    assert!(!page.contains("<script") && page.contains("alert(1)") && !page.contains("://"));
    assert!(
        sandbox
            .run("--dry-run --format github")
            .stdout
            .lines()
            .all(|line| line.starts_with("::warning file=") || line.starts_with("::notice file="))
    );
    let findings = sandbox.json("--dry-run")["findings"].clone();
    let command = findings.as_array().unwrap().iter().find_map(|finding| finding["command"].as_str()).unwrap();
    assert!(
        sandbox
            .command("sh")
            .args(["-c", &command.replacen("dream", env!("CARGO_BIN_EXE_dream"), 1)])
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(sandbox.has(&format!(".dream/archive/{name}")) && !sandbox.home.join("pwned").exists());
}

#[test]
fn the_page_draws_the_cut_and_each_change() {
    let page = two_dates().run("--dry-run --format html --max-chars 200").stdout;
    assert_snapshot!(page.split("<body>").nth(1).unwrap());
    Sandbox::of_fixture("overgrown").run("--dry-run --format html").says("The host cuts at line 201");
}
