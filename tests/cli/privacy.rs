//! Private stays private.

use std::os::unix::fs::PermissionsExt;

use crate::sandbox::{Sandbox, note, texts};

const SECRET: &str = concat!("gh", "p_Zq81LmW0pXc7Vb2Nn5Tt9Rr4Yy6Uu3Ii8Oo1");
const SHARED: &str = "The staging database is rebuilt from a scrubbed dump every Monday morning.\n\nAsk before changing its schema or its users.";

#[test]
fn a_secret_is_in_no_report_and_no_pointer() {
    let sandbox = Sandbox::with(&[
        ("MEMORY.md", "# Memory\n"),
        ("token.md", &note("reference", &format!("token {SECRET}"), &format!("Rotated to {SECRET} yesterday."))),
    ]);
    for words in [
        "--dry-run --stat -v",
        "check --strict",
        "search rotated",
        "--dry-run --format json",
        "--dry-run --format html",
        "check --strict --format sarif",
        "--dry-run --format github",
    ] {
        assert!(!sandbox.on_memory(words).all().contains(&SECRET[..12]), "{words}");
    }
    assert!(!sandbox.run("").all().contains(SECRET));
    assert_eq!(sandbox.read("MEMORY.md"), "# Memory\n\n- [token](token.md)\n");
}

#[test]
fn owner_only_text_goes_to_no_wider_file() {
    let sandbox = Sandbox::with(&[
        ("MEMORY.md", "- [db](db.md)\n"),
        ("db.md", &note("other", "db", SHARED)),
        ("db copy.md", &note("other", "home address", &format!("{SHARED}\n\nAlex lives at 3 Mill Lane."))),
    ]);
    sandbox.write("old.md", note("project", "OBSOLETE: salary talks", "Private."));
    ["db copy.md", "old.md"].iter().for_each(|name| sandbox.chmod(name, 0o600));
    sandbox.run("").says("blocked");
    for (name, (bytes, _, mode)) in sandbox.tree() {
        let text = String::from_utf8(bytes).unwrap();
        assert!(
            mode & 0o077 == 0 || !["Mill Lane", "home address", "salary"].iter().any(|words| text.contains(words)),
            "{name}"
        );
    }
    assert!(sandbox.has(".dream/archive/old.md"));
    assert!(
        std::fs::metadata(sandbox.home.join(".local/state/dream")).unwrap().permissions().mode() & 0o077 == 0,
        "the journal is owner-only"
    );
}

#[test]
fn git_ignored_text_stays_ignored() {
    let sandbox = Sandbox::with(&[
        ("old.local.md", &note("project", "OBSOLETE: x", "Private.")),
        ("MEMORY.md", &format!("## Diary\n\n{}", (0..250).map(|n| format!("- private {n}\n")).collect::<String>())),
    ]);
    sandbox.write("private/gone.md", note("project", "OBSOLETE: y", "Private too."));
    sandbox.write(".gitignore", "*.local.md\nMEMORY.md\n/private/\n");
    sandbox.commit("2026-01-01T00:00:00Z");
    sandbox.on_memory("").expect(1).says("blocked");
    assert!(sandbox.has("private/gone.md") && sandbox.has(".dream/archive/old.local.md"));
    assert!(!texts(&sandbox.tree()).keys().any(|name| name.starts_with("topic-") || name.ends_with(".removed.md")));
}
