//! Each source of evidence for when a line was written.

use serde_json::json;

use crate::sandbox::{Sandbox, note};

const LINE: &str = "The disk filled yesterday.\n";

/// The last line of `name` after the dates pass.
fn dated(sandbox: &Sandbox, name: &str) -> String {
    sandbox.run("--only dates");
    sandbox.read(name).lines().last().unwrap().to_owned()
}

fn large(line: &str) -> String {
    format!("{}\n\n{line}", "Background. ".repeat(200))
}

#[test]
fn a_note_can_give_its_own_day() {
    for (name, head) in
        [("a.md", "## 2026-03-05 incident\n\n"), ("2026-03-05-disk.md", ""), ("a.md", "---\ndate: 2026-03-05\n---\n")]
    {
        assert_eq!(dated(&Sandbox::with(&[(name, &format!("{head}{LINE}"))]), name), "The disk filled on 2026-03-04.");
    }
    let edited_later = Sandbox::with(&[("a.md", &format!("---\ncreated: 2026-03-05\n---\n{LINE}"))]);
    assert_eq!(dated(&edited_later, "a.md"), "The disk filled yesterday (2026-12-27 or earlier).");
}

#[test]
fn an_mtime_is_likely_for_a_small_note_and_else_a_bound() {
    let sandbox = Sandbox::new();
    sandbox.write_on("2026-03-05", "small.md", "昨日デプロイした。今日も落ちた。\n");
    sandbox.write_on("2026-03-05", "large.md", large("It moved last week.\n"));
    assert_eq!(dated(&sandbox, "small.md"), "2026-03-04頃にデプロイした。今日（2026-03-05頃）も落ちた。");
    assert_eq!(dated(&sandbox, "large.md"), "It moved last week (week of 2026-02-23 or earlier).");
    let copy = Sandbox::new();
    (0..8).for_each(|n| copy.write(&format!("{n}.md"), LINE));
    assert_eq!(dated(&copy, "0.md"), "The disk filled yesterday (2026-12-27 or earlier).");
}

#[test]
fn modified_is_read_in_the_local_zone() {
    for (zone, day) in [("<+14>-14", "2026-12-31"), ("<-11>11", "2026-12-30")] {
        let mut sandbox =
            Sandbox::with(&[("a.md", &format!("---\nmetadata:\n  modified: 2026-12-31T12:00:00.000Z\n---\n{LINE}"))]);
        sandbox.variables.push(("TZ", zone.to_owned()));
        assert_eq!(dated(&sandbox, "a.md"), format!("The disk filled around {day}."));
    }
}

fn committed_daily() -> Sandbox {
    let sandbox = Sandbox::with(&[("a.md", &large(""))]);
    sandbox.commit("2026-03-04T20:00:00+09:00");
    sandbox.write("a.md", large(LINE));
    sandbox.commit("2026-03-05T01:00:00+09:00");
    sandbox
}

#[test]
fn git_gives_the_day_in_the_authors_zone_through_renames_and_edits() {
    assert_eq!(dated(&committed_daily(), "a.md"), "The disk filled on 2026-03-04.");
    let sandbox = committed_daily();
    sandbox.git("2026-06-01T12:00:00Z", "mv a.md b.md");
    sandbox.commit("2026-06-01T12:00:00Z");
    sandbox.write("b.md", large("The disk filled yesterday, badly.\n"));
    sandbox.commit("2026-06-02T10:00:00Z");
    assert_eq!(dated(&sandbox, "b.md"), "The disk filled on 2026-03-04, badly.");
}

#[test]
fn an_import_or_a_rare_commit_is_only_a_bound() {
    let sandbox = committed_daily();
    (0..10).for_each(|n| sandbox.write(&format!("{n}.md"), format!("Disk {n} filled yesterday.\n")));
    sandbox.commit("2026-03-05T12:00:00Z");
    sandbox.write("rare.md", "The fan died yesterday.\n");
    sandbox.commit("2026-05-05T12:00:00Z");
    sandbox.write_on("2026-07-07", "new.md", "The cable came yesterday.\n");
    assert_eq!(dated(&sandbox, "0.md"), "Disk 0 filled yesterday (2026-03-04 or earlier).");
    assert_eq!(dated(&sandbox, "rare.md"), "The fan died yesterday (2026-05-04 or earlier).");
    assert_eq!(dated(&sandbox, "new.md"), "The cable came around 2026-07-06.");
}

#[test]
fn a_shallow_clone_and_a_contradiction_are_findings() {
    let mut sandbox = committed_daily();
    sandbox.git(
        "2026-06-01T12:00:00Z",
        &format!("clone -q --depth 1 file://{} ../clone/memory", sandbox.memory.display()),
    );
    sandbox.write("a.md", format!("## 2026-01-10\n\n{}", large(LINE)));
    assert_eq!(sandbox.rules("findings", "--dry-run --only dates"), ["date-conflict"]);
    sandbox.memory = sandbox.home.join("clone/memory");
    assert_eq!(sandbox.run("--dry-run --only dates").says("--written-on").stdout, "");
}

#[test]
fn neither_a_clone_nor_dreams_own_commit_makes_a_note_young() {
    let sandbox = Sandbox::with(&[("a.md", &note("project", "disks", LINE))]);
    sandbox.commit("2026-03-05T12:00:00Z");
    sandbox.run("--only dates");
    sandbox.commit("2026-12-28T12:00:00Z");
    sandbox.run("--dry-run --only stale").says("last edited 303 days ago");
}

#[test]
fn a_transcript_gives_the_day_of_the_write_that_succeeded() {
    let sandbox = Sandbox::new().at(".claude/projects/p/memory");
    sandbox.write("a.md", large(LINE));
    let call = |id: &str, time: &str| {
        let input = json!({ "file_path": sandbox.memory.join("a.md"), "old_string": "x", "new_string": LINE });
        json!({ "type": "assistant", "timestamp": time, "message": { "content": [{ "type": "tool_use", "id": id, "name": "Edit", "input": input }] } })
    };
    let failure = json!({ "type": "user", "message": { "content": [{ "type": "tool_result", "tool_use_id": "1", "is_error": true }] } });
    sandbox.write(
        "../s.jsonl",
        format!("{}\n{failure}\nnot json\n{}\n", call("1", "2026-02-01T10:00:00Z"), call("2", "2026-03-05T10:00:00Z")),
    );
    sandbox.write("../broken.jsonl", b"\xFF\xFE{\"tool_use\"");
    sandbox.run("--dry-run --only dates").says("by the transcript");
    assert_eq!(dated(&sandbox, "a.md"), "The disk filled on 2026-03-04.");
}

#[test]
fn an_old_phrase_takes_no_day_from_the_edit_that_tips_it() {
    let sandbox = Sandbox::new();
    sandbox.write_on("2026-03-05", "a.md", "Orders from yesterday.\n");
    sandbox.run("--only dates --today 2026-03-19");
    assert_eq!(sandbox.read("a.md"), "Orders from yesterday.\n");
    sandbox.write_on("2026-03-20", "a.md", format!("Orders from yesterday.\n\n{LINE}\nWe fixed it this morning.\n"));
    sandbox.run("--only dates --today 2026-03-21");
    assert!(sandbox.read("a.md").starts_with("Orders from yesterday (2026-03-19 or earlier)."));
}

#[test]
fn a_nightly_run_dates_new_lines_without_git() {
    let sandbox = Sandbox::new();
    sandbox.write_on("2026-02-01", "a.md", large(""));
    sandbox.run("--only dates --today 2026-03-05");
    sandbox.write_on("2026-03-05", "a.md", large(LINE));
    sandbox.run("--only dates --today 2026-03-06").says("by dream's previous run");
    sandbox.write_on(
        "2026-03-07",
        "a.md",
        sandbox.read("a.md") + "The part comes tomorrow.\nIt was ordered this month.\n",
    );
    sandbox.run("--only dates --today 2026-03-08");
    assert!(sandbox.read("a.md").ends_with(
        "filled on 2026-03-04.\nThe part comes tomorrow (2026-03-07 to 2026-03-08).\nIt was ordered in 2026-03.\n"
    ));
}

#[test]
fn an_mtime_in_the_future_is_no_evidence() {
    let sandbox = Sandbox::new();
    sandbox.write_on("2027-02-03", "a.md", LINE);
    assert_eq!(sandbox.rules("findings", "--dry-run --only dates"), ["undated"]);
}
