//! What moved text needs beside itself.

use crate::sandbox::Sandbox;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn a_list_keeps_its_lead_in_on_both_sides() {
    let (safe, dangerous) = (lines(4, |n| format!("- safe {n}")), lines(170, |n| format!("- danger {n}")));
    let sandbox = Sandbox::with(&[
        (
            "MEMORY.md",
            &format!("# M\n\n## Shell\n\n- [a](a.md)\n\nSafe to run:\n\n{safe}\nThese destroy data:\n\n{dangerous}"),
        ),
        ("a.md", ""),
    ]);
    sandbox.run("");
    for name in ["MEMORY.md", "topic-shell.md"] {
        assert!(sandbox.read(name).contains("These destroy data:\n\n- danger"), "{}", sandbox.read(name));
    }
}

#[test]
fn definitions_follow_their_links() {
    let index = format!(
        "# M\n\n{}\n{}",
        lines(85, |n| format!("- [Note {n}][r{n}] — hook")),
        lines(85, |n| format!("[r{n}]: n{n}.md"))
    );
    let sandbox = Sandbox::with(&[("MEMORY.md", &index)]);
    (0..85).for_each(|n| sandbox.write(&format!("n{n}.md"), ""));
    sandbox.run("");
    let files = crate::sandbox::texts(&sandbox.tree());
    for n in 0..85 {
        let using: Vec<_> = files.values().filter(|text| text.contains(&format!("][r{n}]"))).collect();
        assert!(using.len() == 1 && using[0].contains(&format!("[r{n}]: n{n}.md")), "r{n}");
    }
    assert!(sandbox.rules("findings", "check").is_empty());
}

#[test]
fn a_heading_that_is_linked_to_stays() {
    let index = format!(
        "# M\n\n## Build\n\nBuild before you run [the tests](#running-tests).\n\n{}\n## Running tests\n\n{}",
        lines(30, |n| format!("- b {n}")),
        lines(30, |n| format!("- t {n}"))
    );
    let sandbox = Sandbox::with(&[("MEMORY.md", &index)]);
    sandbox.run("--max-lines 20");
    assert!(
        sandbox.read("MEMORY.md").contains("## Running tests\n")
            && sandbox.read("topic-build.md").contains("(MEMORY.md#running-tests)")
    );
}

#[test]
fn a_dead_pointer_with_facts_under_it_stays() {
    let sandbox = Sandbox::with(&[("MEMORY.md", "- [gone](gone.md) — old\n  - the port is 8443\n")]);
    assert_eq!(sandbox.run("--dry-run").says("dead-pointer").stdout, "");
}

#[test]
fn a_lone_link_that_cannot_be_packed_is_left() {
    let index = "## Rules\n\n- [a](feedback_a.md) · [b](feedback_b.md)\n- Keep this. <!-- dream:keep -->\n- [c](feedback_c.md)\n";
    let sandbox =
        Sandbox::with(&[("MEMORY.md", index), ("feedback_a.md", "a"), ("feedback_b.md", "b"), ("feedback_c.md", "c")]);
    assert!(sandbox.rules("changes", "--dry-run --max-lines 6").iter().filter(|rule| *rule == "pack").count() <= 3);
}

#[test]
fn the_owners_hook_for_a_topic_stays_when_the_topic_grows() {
    let pointer = "- [Shell](topic-shell.md) — run `make sync` first\n";
    let sandbox = Sandbox::with(&[
        ("MEMORY.md", &format!("# M\n\n{pointer}\n## Shell\n\n{}", lines(170, |n| format!("- alias {n}")))),
        ("topic-shell.md", "---\ndream: topic\n---\n\n# Shell\n\nAlways run `make sync` first.\n"),
    ]);
    sandbox.run("");
    assert!(sandbox.read("topic-shell.md").contains("- alias"));
    assert!(sandbox.read("MEMORY.md").contains(pointer), "{}", sandbox.read("MEMORY.md"));
}
