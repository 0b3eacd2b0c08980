//! `dream log`, `show` and `undo`.

use crate::sandbox::Sandbox;

const NOTE: &str = "## 2026-03-05\n\nIt broke yesterday.\n\none\ntwo\nthree\n";

#[test]
fn each_undo_goes_one_run_further_back() {
    let sandbox = Sandbox::of_fixture("overgrown");
    let original = sandbox.tree();
    let patch = sandbox.run("--dry-run --only dates").stdout;
    sandbox.run("--only dates");
    let dated = sandbox.tree();
    sandbox.run("");
    assert_eq!(sandbox.run("show 1").says("by the heading").stdout, patch);
    sandbox.run("undo").says("Took back run 2");
    assert!(sandbox.tree() == dated);
    sandbox.run("undo").says("Took back run 1");
    assert!(sandbox.tree() == original && !sandbox.has(".dream"));
    sandbox.on_memory("undo").expect(2).says("no run to undo");
    let log: Vec<String> =
        sandbox.run("log").stdout.lines().map(|line| format!("{}{}", &line[..6], &line[24..])).collect();
    insta::assert_snapshot!(log.join("\n"));
}

#[test]
fn undo_keeps_later_edits_or_refuses() {
    let sandbox = Sandbox::with(&[("a.md", NOTE), ("b.md", &NOTE.replace("It", "B"))]);
    sandbox.run("--only dates");
    let rewritten = sandbox.read("b.md");
    sandbox.write("a.md", sandbox.read("a.md").replace("two", "2"));
    sandbox.write("b.md", rewritten.replace("broke", "failed"));
    let edited = sandbox.tree();
    sandbox.on_memory("undo").expect(2).says("overlap it in b.md");
    assert!(sandbox.tree() == edited);
    sandbox.write("b.md", rewritten + "four\n");
    sandbox.run("undo");
    assert_eq!(
        [sandbox.read("a.md"), sandbox.read("b.md")],
        [NOTE.replace("two", "2"), NOTE.replace("It", "B") + "four\n"]
    );
}

#[test]
fn the_journal_keeps_a_hundred_runs() {
    let sandbox = Sandbox::new();
    for run in 0..102 {
        sandbox.write(&format!("{run}.md"), "x");
        sandbox.run("--only index");
    }
    assert_eq!(sandbox.run("log").stdout.lines().count(), 100);
    sandbox.on_memory("show 2").expect(2);
    sandbox.run("show 3");
}
