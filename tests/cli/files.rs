//! Files as people really have them.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::sandbox::{Sandbox, texts};

const DATED: &str = "## 2026-03-05\n\nIt broke yesterday.\n";
const REWRITTEN: &str = "## 2026-03-05\n\nIt broke on 2026-03-04.\n";

#[test]
fn line_ends_and_a_bom_change_nothing_and_stay() {
    type Form = fn(&str) -> String;
    type HasForm = fn(&str) -> bool;
    let mixed: Form = |text| {
        text.split_inclusive('\n')
            .enumerate()
            .map(|(at, line)| if at % 3 == 0 { line.replace('\n', "\r\n") } else { line.to_owned() })
            .collect()
    };
    let forms: [(Form, HasForm); 4] = [
        (|text| text.replace('\n', "\r\n"), |text| !text.replace("\r\n", "").contains('\n')),
        (|text| format!("\u{FEFF}{text}"), |text| text.starts_with('\u{FEFF}')),
        (|text| text.trim_end().to_owned(), |text| !text.ends_with('\n')),
        (mixed, |text| text.contains("\r\n")),
    ];
    let plain = |sandbox: &Sandbox| {
        texts(&sandbox.tree())
            .into_iter()
            .map(|(name, text)| (name, text.replace(['\r', '\u{FEFF}'], "").trim_end().to_owned()))
            .collect::<Vec<_>>()
    };
    for name in ["overgrown", "japanese"] {
        let clean = Sandbox::of_fixture(name);
        let original = texts(&clean.tree());
        clean.run("");
        for (form, has_form) in forms {
            let sandbox = Sandbox::new();
            original.iter().for_each(|(name, text)| sandbox.write(name, form(text)));
            sandbox.run("");
            plain(&sandbox).iter().zip(plain(&clean)).for_each(|(ours, theirs)| assert_eq!(*ours, theirs));
            assert!(original.keys().filter(|name| sandbox.has(name)).all(|name| has_form(&sandbox.read(name))));
        }
    }
}

#[test]
fn odd_names_and_read_only_files_are_ordinary() {
    let (decomposed, index) = ("か\u{3099}き.md", "- [a](がき.md)\n- [b](my%20note.md)\n");
    let sandbox = Sandbox::with(&[("memory.md", index), (decomposed, "柿。\n"), ("my note.md", DATED)]);
    sandbox.chmod("my note.md", 0o444);
    let (copy, patch) = (Sandbox::with(&[("my note.md", DATED)]), sandbox.run("--dry-run").stdout);
    copy.git_apply(&copy.memory, &patch);
    sandbox.run("");
    assert_eq!(
        [sandbox.read("memory.md"), sandbox.read("my note.md"), copy.read("my note.md")],
        [index, REWRITTEN, REWRITTEN]
    );
    assert_eq!((sandbox.tree().len(), sandbox.tree()["my note.md"].2 & 0o777), (3, 0o444));
}

#[test]
fn what_cannot_be_rewritten_is_named_and_left() {
    let sandbox =
        Sandbox::with(&[("good.md", DATED), ("conflict.md", &format!("<<<<<<< a\n{DATED}=======\n>>>>>>> b\n"))]);
    sandbox
        .write("utf16.md", format!("\u{FEFF}{DATED}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    sandbox.write("latin.md", [DATED.as_bytes(), b"caf\xE9"].concat());
    symlink("loop.md", sandbox.memory.join("loop.md")).unwrap();
    symlink(".", sandbox.memory.join("here")).unwrap();
    assert!(sandbox.command("mkfifo").arg(sandbox.memory.join("pipe.md")).status().unwrap().success());
    let before = sandbox.tree();
    let outcome = sandbox.run("--only dates -v");
    assert!(
        [
            "UTF-16",
            "not valid UTF-8",
            "merge-conflict",
            "loop.md",
            "here is a symlink loop",
            "pipe.md is not a regular file"
        ]
        .iter()
        .all(|cause| outcome.stderr.contains(cause)),
        "{}",
        outcome.stderr
    );
    assert_eq!(sandbox.read("good.md"), REWRITTEN);
    assert!(["utf16.md", "latin.md", "conflict.md"].iter().all(|name| sandbox.tree()[*name] == before[*name]));
}

#[test]
fn a_symlink_stays_a_link() {
    let mut sandbox =
        Sandbox::with(&[("MEMORY.md", "- [a](a.md)\n"), ("../shared/a.md", DATED), ("../profile", DATED)]);
    symlink("../shared/a.md", sandbox.memory.join("a.md")).unwrap();
    symlink("../profile", sandbox.memory.join("b.md")).unwrap();
    symlink("memory", sandbox.home.join("link")).unwrap();
    sandbox.memory = sandbox.home.join("link");
    sandbox.run("").says("b.md cannot be read");
    assert_eq!([sandbox.read("../shared/a.md"), sandbox.read("../profile")], [REWRITTEN, DATED]);
    assert!(sandbox.memory.is_symlink() && sandbox.memory.join("a.md").is_symlink());
    sandbox.run("undo");
    assert!(sandbox.read("a.md") == DATED && sandbox.memory.join("a.md").is_symlink());
}

#[test]
fn nothing_leads_dream_out_of_the_directory() {
    let record =
        r#"{"version":1,"rule":"archive","path":"../escaped.md","archived_as":".dream/archive/x.md","reason":""}"#;
    let index = "## ../../up\n\n- [a](../outside/a.md)\n- [b](old.md)\n";
    let sandbox = Sandbox::with(&[
        ("MEMORY.md", index),
        ("old.md", "---\nsuperseded_by: ../outside/a.md\n---\n"),
        ("../outside/a.md", DATED),
    ]);
    let outside = crate::sandbox::tree(&sandbox.home.join("outside"));
    symlink("../outside", sandbox.memory.join(".dream")).unwrap();
    sandbox.on_memory("").expect(2).says("outside the memory directory");
    fs::remove_file(sandbox.memory.join(".dream")).unwrap();
    sandbox.write(".dream/archive/records.jsonl", record);
    sandbox.write(".dream/archive/x.md", "x");
    sandbox.run("");
    sandbox.dream(&["restore", "memory/.dream/archive/x.md"]).expect(2);
    assert!(
        outside == crate::sandbox::tree(&sandbox.home.join("outside")) && !sandbox.home.join("escaped.md").exists()
    );
}

/// dream with at most this much memory and processor time.
fn capped(sandbox: &Sandbox, seconds: u32, words: &str) -> (Option<i32>, String) {
    let script = format!("ulimit -d 600000; ulimit -t {seconds}; exec \"$0\" {words} memory >/dev/null");
    let output = sandbox
        .command("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_dream")])
        .env("RAYON_NUM_THREADS", "2")
        .output()
        .unwrap();
    (output.status.code(), String::from_utf8_lossy_owned(output.stderr))
}

#[test]
fn input_past_a_limit_is_refused() {
    let sandbox = Sandbox::new();
    File::create(sandbox.memory.join("huge.md")).unwrap().set_len(4 << 30).unwrap();
    let (code, message) = capped(&sandbox, 10, "");
    assert!(code == Some(2) && message.contains("huge.md") && message.contains("16 MiB"), "{message}");
    let sandbox = Sandbox::new();
    // Links are far quicker to make than files.
    for name in 0..=200_000 {
        let (path, first) =
            (sandbox.memory.join(format!("{name}.md")), sandbox.memory.join(format!("{}.md", name / 20_000 * 20_000)));
        if path == first { fs::write(path, "") } else { fs::hard_link(first, path) }.unwrap();
    }
    let (code, message) = capped(&sandbox, 30, "check");
    assert!(code == Some(2) && message.contains("200,000 files"), "{message}");
}

/// The cap is far above linear time, and far below quadratic.
#[test]
fn a_long_line_and_deep_brackets_finish() {
    let size = 250_000 * crate::sandbox::effort().min(20);
    let lines = [
        "word ".repeat(size / 5),
        "[".repeat(10_000) + &"](".repeat(10_000),
        "It broke yesterday. ".repeat(size / 200),
        "[a](a.md) ".repeat(size / 50),
        "「(\"".repeat(10_000),
        ["- item\n".repeat(8), "- item\n".repeat(8)].join(&format!("- a `b` {}\n", "[[gone]] ".repeat(20_000))),
    ];
    for line in lines {
        let sandbox = Sandbox::with(&[("MEMORY.md", &line), ("a.md", &line), ("b.md", &line)]);
        let (code, message) = capped(&sandbox, 120, "--dry-run");
        std::assert_matches!(code, Some(0 | 1), "{}: {message}", &line[..line.floor_char_boundary(20)]);
    }
}

#[test]
fn a_config_saved_on_windows_is_read() {
    let sandbox = Sandbox::with(&[("MEMORY.md", "a\nb\nc\n"), ("dream.toml", "\u{FEFF}max-lines = 2\r\n")]);
    sandbox.on_memory("check").expect(1).says("limit of 2");
}

/// Fuzzing found these. In each, an edit met text that the host hides.
#[test]
fn frontmatter_and_comment_marks_do_not_hide_a_pointer() {
    for (index, note) in [
        ("---\nẞ", "---|"),
        ("<div\n<!--", "-->"),
        ("---\n-\n ---", ""),
        ("---\na.md---", ""),
        ("<div\n<!--\n\n1. a.md-->", ""),
    ] {
        let sandbox = Sandbox::with(&[("MEMORY.md", index), ("a.md", note)]);
        sandbox.run("");
        assert!(sandbox.rules("findings", "check").is_empty(), "{index:?}");
    }
    let sandbox = Sandbox::with(&[("MEMORY.md", "- OBSOLETE: gone\n\n---\n\nMust load.\n\n---\n")]);
    sandbox.run("");
    assert_eq!(sandbox.json("check")["directories"][0]["before"]["lines"], 5);
}
