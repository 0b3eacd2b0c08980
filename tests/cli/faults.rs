//! A kill, a full disk or a permission error at every write, rename and sync of a run and of an undo.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering};

use dream::host::layout::Layout;
use dream::memory::read::{Scope, read};
use dream::plan::{Options, Plan, plan};
use dream::store::disk::Disk;
use dream::store::{Applied, Store};

use crate::sandbox::{Sandbox, TODAY, Tree, tree};

fn sandbox() -> Sandbox {
    Sandbox::new().copy_of("formats/v1/before")
}

fn planned(sandbox: &Sandbox) -> Plan {
    plan(
        &read(&sandbox.memory, Layout::Claude, Layout::Claude.describe().budget, Scope::Live).unwrap(),
        &Options::new(TODAY.parse().unwrap()),
    )
    .unwrap()
}

fn open<'a>(sandbox: &Sandbox, disk: Disk<'a>) -> dream::error::Result<Store<'a>> {
    Store::open(&sandbox.home.join(".local/state/dream"), &sandbox.memory, disk)
}

/// Tries `act` with each of its operations failing in turn. A kill is every later one failing too.
fn at_every_operation(prepare: impl Fn(&Sandbox), act: impl Fn(&Sandbox, &mut Store) -> bool) {
    let [start, end]: [Tree; 2] = [false, true].map(|is_done| {
        let sandbox = sandbox();
        prepare(&sandbox);
        assert!(!is_done || act(&sandbox, &mut open(&sandbox, Disk::default()).unwrap()));
        sandbox.tree()
    });
    for (kind, is_kill) in
        [(ErrorKind::Interrupted, true), (ErrorKind::StorageFull, false), (ErrorKind::PermissionDenied, false)]
    {
        let mut rollbacks = 0;
        for failing in 0.. {
            let (sandbox, count) = (sandbox(), AtomicUsize::new(0));
            prepare(&sandbox);
            let fault = |_: &str| match count.fetch_add(1, Ordering::SeqCst) {
                at if at == failing || (is_kill && at > failing) => Err(io::Error::from(kind)),
                _ => Ok(()),
            };
            let has_succeeded = open(&sandbox, Disk(&fault)).is_ok_and(|mut store| act(&sandbox, &mut store));
            let is_partial = sandbox.tree() != start && sandbox.tree() != end;
            let notices = open(&sandbox, Disk::default()).unwrap().notices;
            assert!(sandbox.tree() == *if has_succeeded { &end } else { &start }, "{kind:?} at operation {failing}");
            assert!(
                !is_partial || notices.iter().any(|notice| notice.contains("rolled back")),
                "{kind:?} at operation {failing}"
            );
            assert!(!tree(&sandbox.home).keys().any(|name| name.ends_with(".tmp")));
            rollbacks += usize::from(!has_succeeded);
            if count.into_inner() <= failing {
                break;
            }
        }
        assert!(rollbacks > 15);
    }
}

fn run(sandbox: &Sandbox, store: &mut Store) -> bool {
    let plan = planned(sandbox);
    matches!(store.apply(&plan.files, &plan.changes), Ok(Applied::Run(_)))
}

#[test]
fn a_run_completes_or_is_rolled_back() {
    at_every_operation(|_| {}, run);
}

#[test]
fn an_undo_completes_or_is_rolled_back() {
    at_every_operation(
        |sandbox| assert!(run(sandbox, &mut open(sandbox, Disk::default()).unwrap())),
        |_, store| store.undo().is_ok(),
    );
}

/// Cuts a run short just before it deletes its first file.
fn kill_late(sandbox: &Sandbox) {
    let exchanges = AtomicUsize::new(0);
    let fault = |name: &str| {
        if exchanges.fetch_add(usize::from(name == "exchange"), Ordering::SeqCst) >= 2 {
            Err(ErrorKind::Interrupted.into())
        } else {
            Ok(())
        }
    };
    assert!(!run(sandbox, &mut open(sandbox, Disk(&fault)).unwrap()));
}

#[test]
fn a_rollback_can_be_cut_short_too() {
    for failing in 0..40 {
        let (sandbox, count) = (sandbox(), AtomicUsize::new(0));
        let original = sandbox.tree();
        kill_late(&sandbox);
        let fault = |_: &str| {
            if count.fetch_add(1, Ordering::SeqCst) >= failing { Err(ErrorKind::Interrupted.into()) } else { Ok(()) }
        };
        drop(open(&sandbox, Disk(&fault)));
        open(&sandbox, Disk::default()).unwrap();
        assert!(sandbox.tree() == original, "at operation {failing}");
    }
}

#[test]
fn the_next_command_says_so_and_keeps_what_was_written_since() {
    let sandbox = sandbox();
    let index = sandbox.read("MEMORY.md");
    kill_late(&sandbox);
    sandbox.run("--dry-run").says("was cut short");
    sandbox.write("MEMORY.md", sandbox.read("MEMORY.md") + "- a later line\n");
    sandbox.run("undo").says("rolled back");
    assert_eq!(sandbox.read("MEMORY.md"), index + "- a later line\n");
}

#[test]
fn a_write_just_before_any_operation_is_kept() {
    for (moment, replaces) in (0..70).flat_map(|moment| [(moment, false), (moment, true)]) {
        let (sandbox, count) = (sandbox(), AtomicUsize::new(0));
        let write = |_: &str| {
            if count.fetch_add(1, Ordering::SeqCst) == moment {
                let text = sandbox.read("MEMORY.md");
                sandbox.write(
                    if replaces { "../new" } else { "MEMORY.md" },
                    if replaces { format!("- the agent's line\n{text}") } else { text + "- the agent's line\n" },
                );
                _ = std::fs::rename(sandbox.home.join("new"), sandbox.memory.join("MEMORY.md"));
            }
            Ok(())
        };
        assert!(run(&sandbox, &mut open(&sandbox, Disk(&write)).unwrap()));
        assert_eq!(
            sandbox.read("MEMORY.md").matches("- the agent's line\n").count(),
            usize::from(count.into_inner() > moment),
            "at operation {moment}"
        );
    }
}

/// The same through the binary, with real kills and real error numbers.
#[test]
#[ignore = "needs strace; `just soak-kill` runs it"]
fn the_binary_survives_a_fault_in_any_system_call() {
    let (start, end) = (sandbox().tree(), sandbox());
    end.run("");
    let end = end.tree();
    let calls = ["write", "fsync", "rename", "renameat2", "unlink", "mkdir"];
    for (words, call, fault) in ["", "undo"].into_iter().flat_map(|words| {
        calls
            .into_iter()
            .flat_map(move |call| ["signal=KILL", "error=ENOSPC", "error=EACCES"].map(|fault| (words, call, fault)))
    }) {
        for number in 1..=16 {
            let sandbox = sandbox();
            if words == "undo" {
                sandbox.run("");
            }
            let mut strace = sandbox.command("strace");
            strace.args([
                "-f",
                "-o",
                "/dev/null",
                "-e",
                &format!("inject={call}:{fault}:when={number}"),
                env!("CARGO_BIN_EXE_dream"),
            ]);
            strace.args(words.split_whitespace()).arg("memory").env("RAYON_NUM_THREADS", "1").output().unwrap();
            open(&sandbox, Disk::default()).unwrap();
            assert!([&start, &end].contains(&&sandbox.tree()), "`dream {words}` with {fault} at {call} {number}");
        }
    }
}
