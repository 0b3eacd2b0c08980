//! Agents write and take no lock, and several dreams may start at once.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::sandbox::{Sandbox, TODAY, effort, texts};

fn no_line_is_lost(write: fn(&Sandbox, &str)) {
    let (sandbox, is_over) = (Sandbox::with(&[("MEMORY.md", "# Memory\n\n")]), AtomicBool::new(false));
    let fact = |number: usize| format!("- fact <{number}>\n");
    let (written, runs) = std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let numbers = (0..).take_while(|_| !is_over.load(Ordering::SeqCst));
            numbers
                .inspect(|&number| write(&sandbox, &fact(number)))
                .inspect(|_| std::thread::sleep(Duration::from_millis(3)))
                .count()
        });
        // An orphan for each run makes each run edit the index.
        let runs = (0..200 * effort()).filter(|run| {
            sandbox.write(&format!("note-{run}.md"), "x");
            sandbox
                .on_memory("--only index --max-lines 1000000 --max-chars 100000000")
                .stderr
                .contains("To take it back")
        });
        let runs = runs.count();
        is_over.store(true, Ordering::SeqCst);
        (writer.join().unwrap(), runs)
    });
    sandbox.run("--only dates");
    let index = sandbox.read("MEMORY.md");
    let lines: std::collections::HashSet<&str> = index.split_inclusive('\n').collect();
    assert_eq!((0..written).filter(|&number| !lines.contains(fact(number).as_str())).collect::<Vec<_>>(), [0; 0]);
    assert!(runs > 100, "only {runs} runs wrote anything");
}

#[test]
fn an_appending_writer_loses_no_line() {
    no_line_is_lost(|sandbox, line| {
        OpenOptions::new()
            .append(true)
            .open(sandbox.memory.join("MEMORY.md"))
            .unwrap()
            .write_all(line.as_bytes())
            .unwrap()
    });
}

#[test]
fn a_replacing_writer_loses_no_line() {
    no_line_is_lost(|sandbox, line| {
        fs::write(sandbox.home.join("next"), sandbox.read("MEMORY.md") + line).unwrap();
        fs::rename(sandbox.home.join("next"), sandbox.memory.join("MEMORY.md")).unwrap();
    });
}

#[test]
fn a_writer_that_holds_the_old_file_open_loses_no_line() {
    let sandbox = Sandbox::with(&[("MEMORY.md", "# Memory\n"), ("a.md", "x")]);
    let mut held = OpenOptions::new().append(true).open(sandbox.memory.join("MEMORY.md")).unwrap();
    sandbox.run("");
    held.write_all(b"- late\n").unwrap();
    sandbox.run("").says("now at its end");
    assert!(sandbox.read("MEMORY.md").ends_with("- late\n"));
}

#[test]
fn ten_at_once_leave_one_result() {
    let (alone, crowded) = (Sandbox::of_fixture("overgrown"), Sandbox::of_fixture("overgrown"));
    alone.run("");
    let start = |_| {
        crowded
            .command(env!("CARGO_BIN_EXE_dream"))
            .args(["--today", TODAY, "overgrown"])
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let children: Vec<_> = (0..10).map(start).collect();
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));
    assert_eq!(texts(&crowded.tree()), texts(&alone.tree()));
    assert_eq!(crowded.run("log").stdout.lines().count(), 1);
}
