//! The main job on each fixture, the commands that name a note, and bad input.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, note, slug, texts};

#[test]
fn each_fixture_has_its_patch() {
    for name in ["overgrown", "japanese", "agent-memory/reviewer", "no-index", "logs", "openclaw", "vault"] {
        let preview = Sandbox::of_fixture(name).run("--dry-run");
        assert_snapshot!(name.replace('/', "-"), format!("{}\n{}", preview.stderr, preview.stdout));
    }
}

#[test]
fn a_healthy_directory_gives_an_empty_patch() {
    let preview = Sandbox::of_fixture("healthy").run("--dry-run --exit-code").says("Nothing to change");
    assert_eq!(preview.stdout, "");
    Sandbox::of_fixture("overgrown").on_memory("--dry-run --exit-code").expect(1);
}

#[test]
fn the_overgrown_fixture_shows_every_pass_whatever_its_mtimes() {
    for day in ["2001-01-01", "2031-01-01"] {
        let sandbox = Sandbox::of_fixture("overgrown");
        sandbox.tree().iter().for_each(|(name, (bytes, ..))| sandbox.write_on(day, name, bytes));
        sandbox.commit(&format!("{day}T12:00:00Z"));
        let rules = sandbox.rules("changes", "--dry-run");
        for (rule, count) in [("date", 10), ("merge", 3), ("archive", 3), ("add-pointer", 2)] {
            assert_eq!(rules.iter().filter(|other| *other == rule).count(), count, "{rule} with mtimes of {day}");
        }
    }
}

#[test]
fn a_new_correction_past_the_cut_ends_up_loaded() {
    let sandbox = Sandbox::new();
    let pointers: String = (0..204).map(|n| format!("- [Task {n}](project_{n}.md) — state of task {n}\n")).collect();
    (0..204).for_each(|n| sandbox.write(&format!("project_{n}.md"), note("project", "a task", &format!("Task {n}."))));
    sandbox.write_on("2020-01-01", "feedback_force.md", note("feedback", "no force push", "Never force-push."));
    sandbox.write("MEMORY.md", pointers + "- [No force push](feedback_force.md) — it erased a review\n");
    sandbox.run("");
    let index = sandbox.read("MEMORY.md");
    assert!(
        index.contains("- [No force push](feedback_force.md) — it erased a review\n") && index.lines().count() <= 140
    );
    // A total would make unrelated branches conflict.
    assert!(!index.lines().last().unwrap().contains(char::is_numeric), "{index}");
}

#[test]
fn an_index_that_cannot_be_made_to_fit_exits_1() {
    let sandbox = Sandbox::with(&[("MEMORY.md", &format!("## Rules <!-- dream:keep -->\n{}", "line\n".repeat(300)))]);
    sandbox.on_memory("").expect(1).says("still drops");
    sandbox.run("--only dates");
}

#[test]
fn archive_and_restore_move_a_note_with_its_pointer() {
    let index =
        "## Ops\n\n- [Keys](keys.md) — where they are\n- [Old](old.md) — the old way\n\n## Other\n\n- [Hub](hub.md)\n";
    let old = note("project", "OBSOLETE: the script is gone", "Run the script.");
    let sandbox = Sandbox::with(&[
        ("MEMORY.md", index),
        ("keys.md", "In the safe.\n"),
        ("old.md", &old),
        ("hub.md", "See [it](old.md).\n"),
    ]);
    sandbox.dream(&["archive", "memory/old.md"]).expect(0);
    assert!(!sandbox.has("old.md") && !sandbox.read("MEMORY.md").contains("old.md"));
    assert_eq!(sandbox.read("hub.md"), "See [it](.dream/archive/old.md).\n");
    sandbox.dream(&["restore", "memory/old.md"]).expect(0);
    assert_eq!(
        [sandbox.read("MEMORY.md"), sandbox.read("old.md"), sandbox.read("hub.md")],
        [index, &old, "See [it](old.md).\n"]
    );
    assert_eq!(sandbox.run("--dry-run").stdout, "", "a restored note stays restored");
    sandbox.dream(&["restore", "memory/old.md"]).expect(2).says("is not in the archive");
}

#[test]
fn a_suggested_merge_runs_as_printed() {
    let sandbox = Sandbox::of_fixture("overgrown");
    let findings = sandbox.json("--dry-run")["findings"].clone();
    let suggestion =
        findings.as_array().unwrap().iter().find(|finding| finding["rule"] == "possible-duplicate").unwrap();
    let [kept, gone] = [0, 1].map(|at| suggestion["files"][at].as_str().unwrap());
    let body = sandbox.read(gone).split("---\n").nth(2).unwrap().to_owned();
    sandbox.dream(&suggestion["command"].as_str().unwrap().split(' ').skip(1).collect::<Vec<_>>()).expect(0);
    assert!(body.lines().all(|line| sandbox.read(kept).contains(line)) && !sandbox.has(gone));
}

const DOUBTFUL: &str = "[[words.en.cue]]\nname = 'unsure'\nverdict = 'doubtful'\npatterns = ['crates']\n";

#[test]
fn a_suggested_date_runs_as_printed() {
    let text = |first| format!("## 2026-03-05\n\nThe crates came {first}.\nMore crates came yesterday.\n");
    let sandbox = Sandbox::with(&[("dream.toml", DOUBTFUL), ("a.md", &text("last week"))]);
    let report = sandbox.json("--only dates");
    assert_eq!(sandbox.read("a.md"), text("last week"));
    let suggestion = &report["findings"][0];
    assert!(suggestion["message"].as_str().unwrap().contains("\"in the week of 2026-02-23\""), "{suggestion}");
    let command: Vec<_> = suggestion["command"].as_str().unwrap().split(' ').skip(1).collect();
    sandbox.dream(&command).expect(0);
    assert_eq!(sandbox.read("a.md"), text("in the week of 2026-02-23"));
    sandbox.dream(&command).expect(2).says("cannot date line 3 of a.md");
    sandbox.run("undo");
    sandbox.answering("n\ny\n", &["--interactive", "--only", "dates", "memory"]).expect(0).says("Date it?");
    assert_eq!(sandbox.read("a.md"), text("last week").replace("yesterday", "on 2026-03-04"));
}

#[test]
fn a_suggested_date_names_no_line_that_the_run_moves() {
    let index = "## 2026-03-05\n\n- [Gone](gone.md)\n- The crates came yesterday.\n- More crates come tomorrow.\n";
    let sandbox = Sandbox::with(&[("dream.toml", DOUBTFUL), ("MEMORY.md", index)]);
    let command = |words| sandbox.json(words)["findings"][1]["command"].clone();
    assert_eq!(command("--today 2026-03-06"), serde_json::Value::Null);
    assert_eq!(command("--dry-run"), "dream date memory/MEMORY.md 4");
}

#[test]
fn age_archives_only_when_asked_and_not_too_much() {
    let sandbox = Sandbox::new();
    (0..8).for_each(|n| {
        sandbox.write_on("2026-01-01", &format!("project_{n}.md"), note("project", "a task", &format!("Task {n}.")))
    });
    sandbox.write_on("2020-01-01", "user_role.md", note("user", "SUPERSEDED: role", "A baker."));
    assert!(sandbox.rules("changes", "--dry-run --only stale").is_empty());
    assert_eq!(sandbox.rules("findings", "--dry-run --only stale --stale-after 90"), ["stale-limit"]);
    assert_eq!(sandbox.rules("changes", "--dry-run --only stale --stale-after 90 --yes"), ["archive"; 8]);
}

#[test]
fn a_bare_word_of_withdrawal_is_only_reported() {
    for (bare, proven) in
        [("Withdrawn: a state of an order", "WITHDRAWN: a bad idea"), ("撤回: 同意の扱い", "【撤回】金曜の凍結")]
    {
        for kind in ["project", "reference"] {
            let sandbox = Sandbox::with(&[("a.md", &note(kind, bare, "A.")), ("b.md", &note(kind, proven, "B."))]);
            assert_eq!(sandbox.rules("findings", "--only stale"), ["possibly-stale"]);
            assert!(sandbox.has("a.md") && !sandbox.has("b.md"));
        }
    }
}

#[test]
fn a_withdrawal_waits_for_its_day() {
    let mark = "OBSOLETE 2026-06-01";
    let index = format!("- [A](a.md) — {mark}\n- [B](b.md)\n- {mark}: port 80\n");
    let sandbox = Sandbox::with(&[("MEMORY.md", &index), ("a.md", "A.\n"), ("b.md", &note("reference", mark, "B."))]);
    assert!(sandbox.rules("changes", "--only stale --today 2026-05-31").is_empty());
    assert_eq!(sandbox.rules("changes", "--only stale --today 2026-06-01"), ["archive", "archive", "drop-entry"]);
}

#[test]
fn withdrawn_entries_of_the_index_go_to_the_archive() {
    let index = "# M\n\n- OBSOLETE: use port 80\n- Obsolete flags are purged monthly\n\n## Deploys (SUPERSEDED)\n\nBy hand.\n\n## Ports\n\nUse 443.\n";
    let sandbox = Sandbox::with(&[("MEMORY.md", index)]);
    sandbox.run("");
    assert_eq!(sandbox.read("MEMORY.md"), "# M\n\n- Obsolete flags are purged monthly\n\n## Ports\n\nUse 443.\n");
    assert_snapshot!(sandbox.read(".dream/archive/MEMORY.removed.md"));
}

#[test]
fn a_users_words_add_and_switch_off_rules() {
    let config = "week-start = 'sunday'\n[words]\noff = ['tomorrow']\n[[words.en.phrase]]\nname = 'yday'\nwords = ['yday']\nunit = 'day'\noffset = -1\n";
    let sandbox = Sandbox::with(&[("dream.toml", config), ("a.md", "Broke yday. Fixed last week. Ships tomorrow.\n")]);
    sandbox.run("--only dates --written-on 2026-03-05");
    assert_eq!(sandbox.read("a.md"), "Broke on 2026-03-04. Fixed in the week of 2026-02-22. Ships tomorrow.\n");
}

#[test]
fn a_users_cue_can_see_headings() {
    let config = "[[words.en.cue]]\nname = 'drill'\nverdict = 'keep'\nsees = 'headings'\npatterns = ['^fire drill']\n";
    let text = |last| format!("## Fire drill\n\n### Script\n\nIt broke yesterday.\n\n## Log\n\nIt broke {last}.\n");
    let sandbox = Sandbox::with(&[("dream.toml", config), ("a.md", &text("yesterday"))]);
    sandbox.run("--only dates --written-on 2026-03-05");
    assert_eq!(sandbox.read("a.md"), text("on 2026-03-04"));
}

#[test]
fn a_users_cue_has_a_weight_or_a_verdict() {
    let cue = |effect| format!("[[words.en.cue]]\nname = 'drill'\n{effect}\npatterns = ['drill']\n");
    let text = "The drill broke yesterday.\n";
    for (effect, wanted) in [("weight = -1", "The drill broke on 2026-03-04.\n"), ("weight = -100", text)] {
        let sandbox = Sandbox::with(&[("dream.toml", &cue(effect)), ("a.md", text)]);
        sandbox.run("--only dates --written-on 2026-03-05");
        assert_eq!(sandbox.read("a.md"), wanted);
    }
    for effect in ["", "weight = 5\nverdict = 'keep'"] {
        let sandbox = Sandbox::with(&[("dream.toml", &cue(effect)), ("a.md", text)]);
        sandbox.on_memory("--only dates").expect(2).says("the cue `drill` needs a `verdict` or a `weight`");
    }
}

#[test]
fn config_shows_where_each_setting_came_from() {
    let sandbox = Sandbox::with(&[
        ("../.config/dream/dream.toml", "max-lines = 100\nmax-chars = 9000\n"),
        ("dream.toml", "max-lines = 150\nskip = ['0a1b2c3d']\n[rules]\norphan = 'error'\n"),
    ]);
    assert_snapshot!(
        sandbox
            .run("config --stale-after 60 --skip 4e5f6a7b")
            .stdout
            .lines()
            .filter(|line| !line.contains("journal") && !line.ends_with("# default"))
            .collect::<Vec<_>>()
            .join("\n")
    );
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::of_fixture("overgrown");
    for (name, text) in [
        ("Documents/letter.md", "Dear all"),
        ("app/MEMORY.md", ""),
        ("app/Cargo.toml", ""),
        ("typo/MEMORY.md", ""),
        ("typo/dream.toml", "max-line = 3"),
    ] {
        sandbox.write(&format!("../{name}"), text);
    }
    let before = texts(&crate::sandbox::tree(&sandbox.home));
    let commands = [
        "missing",
        "Documents",
        "app",
        "typo",
        "",
        "overgrown/MEMORY.md",
        "--today 2026-02-30 overgrown",
        "--allow orphans overgrown",
        "check Documents",
        "undo overgrown",
        "archive overgrown/MEMORY.md",
    ];
    let tried = |words: &&str| {
        format!("$ dream {words}\n{}", sandbox.dream(&words.split_whitespace().collect::<Vec<_>>()).expect(2).all())
    };
    let slug = slug(&sandbox.home);
    assert_snapshot!(commands.iter().map(tried).collect::<Vec<_>>().join("\n").replace(&slug, "SLUG"));
    assert!(
        texts(&crate::sandbox::tree(&sandbox.home))
            .iter()
            .filter(|(name, _)| !name.starts_with(".local"))
            .eq(before.iter())
    );
}

#[test]
fn help_completions_and_the_manual_are_there() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.dream(&["-h"]).expect(0).stdout);
    sandbox.dream(&["completions", "zsh"]).expect(0).says("--written-on");
    sandbox.dream(&["man"]).expect(0).says(".TH dream 1");
    sandbox.dream(&["explain", "over-limit"]).expect(0).says("The host cuts the index");
}
