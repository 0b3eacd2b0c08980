//! What version 1 of each format stored opens whole. Never regenerate these samples: add new ones.

use std::fs;

use dream::store::state::State;

use crate::sandbox::{Sandbox, fixture, texts, tree};

fn after_the_stored_run() -> Sandbox {
    Sandbox::new().copy_of("formats/v1/after")
}

#[test]
fn a_stored_journal_is_shown_and_undone() {
    let sandbox = after_the_stored_run();
    let state = State::of(&sandbox.home.join(".local/state/dream"), &sandbox.memory);
    fs::create_dir_all(&state.folder).unwrap();
    tree(&fixture("formats/v1/journal"))
        .iter()
        .for_each(|(name, (bytes, ..))| fs::write(state.folder.join(name), bytes).unwrap());
    assert!(state.previous_run().is_some() && state.declined().unwrap().never.len() == 1);
    sandbox.run("show 1").says("rename from old.md");
    sandbox.run("undo");
    assert_eq!(texts(&sandbox.tree()), texts(&tree(&fixture("formats/v1/before"))));
    fs::write(state.run_file(9), r#"{"version": 99}"#).unwrap();
    sandbox.on_memory("log").expect(2).says("upgrade dream");
}

#[test]
fn a_stored_archive_is_restored_from() {
    let sandbox = after_the_stored_run();
    sandbox.dream(&["restore", "memory/old.md"]).expect(0);
    assert!(sandbox.has("old.md") && sandbox.read("MEMORY.md").contains("- [Old oven](old.md) — how to light it\n"));
}

#[test]
fn the_json_output_still_has_all_that_it_had() {
    fn has_shape(now: &serde_json::Value, stored: &serde_json::Value) -> bool {
        match (now, stored) {
            (now, serde_json::Value::Object(keys)) => {
                keys.iter().all(|(key, value)| now.get(key).is_some_and(|now| has_shape(now, value)))
            }
            (serde_json::Value::Array(now), serde_json::Value::Array(stored)) => {
                now.len() == stored.len() && now.iter().zip(stored).all(|(now, stored)| has_shape(now, stored))
            }
            _ => now == stored || (now.is_string() && stored.is_string()),
        }
    }
    let sandbox = Sandbox::new().copy_of("formats/v1/before");
    let stored = serde_json::from_slice(&fs::read(fixture("formats/v1/output.json")).unwrap()).unwrap();
    assert!(has_shape(&sandbox.json("--dry-run"), &stored));
}

#[test]
fn the_published_schema_is_current() {
    let published = fs::read_to_string(fixture("../docs/output.schema.json")).unwrap();
    assert!(Sandbox::new().dream(&["schema"]).stdout == published, "run `dream schema > docs/output.schema.json`");
}
