use std::path::PathBuf;

use super::*;
use crate::host::layout::Layout;
use crate::memory::Memory;
use crate::memory::read::{Scope, read};
use crate::outcome::Pass;
use crate::plan::{Options, Plan, plan};

const KILN: &str = "Fire the kiln slowly for the first hour.\n\n## Glaze\n\n- Sieve every glaze before dipping.\n- Wipe the foot ring clean.\n";

fn merged(files: &[(&str, &str)]) -> Plan {
    plan(&Memory::of(files), &Options { passes: vec![Pass::Merge], ..Options::new("2026-03-05".parse().unwrap()) })
        .unwrap()
}

fn live(plan: &Plan) -> Vec<(&str, &str)> {
    plan.after.live().map(|note| (note.path.as_str(), note.text.as_str())).collect()
}

#[test]
fn new_blocks_land_under_their_headings() {
    let ours = format!("{KILN}\n## Shelves\n\nCoat them with wash.\n");
    let theirs = KILN.replace("hour.\n", "hour. Leave the vent open.\n")
        + "- Stir from the bottom.\n\n## Cooling\n\nWait overnight.\n";
    let plan = merged(&[("kiln.md", &ours), ("kiln copy.md", &theirs)]);
    let wanted = "Fire the kiln slowly for the first hour. Leave the vent open.\n\n## Glaze\n\n- Sieve every glaze before dipping.\n\
                  - Wipe the foot ring clean.\n- Stir from the bottom.\n\n## Shelves\n\nCoat them with wash.\n\n## Cooling\n\nWait overnight.\n";
    assert_eq!(live(&plan), [("kiln.md", wanted)]);
    assert_eq!(plan.after.notes[".dream/archive/kiln copy.md"].text, theirs);
}

#[test]
fn a_group_becomes_one_note_and_every_link_follows() {
    let hub = "See [a](../kiln_old.md#glaze), [[kiln_new#Glaze|this]], ![[kiln_old]] and `kiln_new.md`.\n";
    let index = "- [Old](kiln_old.md)\n- [New](kiln_new.md) — firing\n- [Hub](sub/hub.md)\n";
    let plan = merged(&[
        ("MEMORY.md", index),
        ("kiln.md", KILN),
        ("kiln_old.md", KILN),
        ("kiln_new.md", KILN),
        ("sub/hub.md", hub),
    ]);
    let hub = "See [a](../kiln.md#glaze), [[kiln#Glaze|this]], ![[kiln]] and `../kiln.md`.\n";
    assert_eq!(
        live(&plan),
        [("MEMORY.md", "- [Old](kiln.md)\n- [Hub](sub/hub.md)\n"), ("kiln.md", KILN), ("sub/hub.md", hub)]
    );
}

#[test]
fn a_differing_value_is_a_conflict() {
    let plan = merged(&[
        ("retries.md", "The upload retry limit is 3 attempts for each partner."),
        ("uploads.md", "The upload retry limit is 5 attempts for each partner."),
    ]);
    assert!(plan.changes.is_empty());
    assert_eq!(
        plan.findings.iter().map(|finding| (finding.rule, finding.excerpts.len())).collect::<Vec<_>>(),
        [(Rule::Conflict, 2)]
    );
}

#[test]
fn shared_identifiers_do_not_make_japanese_notes_alike() {
    let plan = merged(&[
        ("a.md", "`sync_user` `fetch_all` は夜間に請求書を集計して経理へ送る。"),
        ("b.md", "`sync_user` `fetch_all` の画面は色と余白を調整中で、来客には見せない。"),
        ("c.md", ""),
        ("d.md", ""),
    ]);
    assert!(plan.changes.is_empty());
}

#[test]
fn a_repeated_section_or_bullet_collapses() {
    let plan = merged(&[(
        "a.md",
        "## A\n\none\n\n## A\n\none\n\n## B\n\n- wipe the foot ring\n- two\n- wipe the foot ring\n",
    )]);
    assert_eq!(live(&plan), [("a.md", "## A\n\none\n\n## B\n\n- wipe the foot ring\n- two\n")]);
}

/// `DREAM_TEST_CORPUS` adds every folder two levels below it.
#[test]
fn the_search_misses_no_merge_that_comparing_every_pair_finds() {
    use crate::host::environment::subfolders;
    let mut directories = subfolders(&PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fixtures/memory"));
    directories.extend(
        std::env::var_os("DREAM_TEST_CORPUS")
            .iter()
            .flat_map(|corpus| subfolders(corpus.as_ref()))
            .flat_map(|group| subfolders(&group)),
    );
    let mut merges = 0;
    for directory in directories {
        let memory = read(&directory, Layout::Claude, Layout::Claude.describe().budget, Scope::Live).unwrap();
        let (graph, topics) =
            (Graph::new(&memory), memory.live().filter(|note| note.role == Role::Topic).collect::<Vec<_>>());
        let terms = Memo::default().of(&topics, Terms::of);
        let merges_among = |pairs: Vec<Pair>| {
            let is_merge = |pair: &Pair| {
                let (a, b) = (&topics[pair.a], &topics[pair.b]);
                pair.similarity >= ALIGNABLE
                    && !siblings::are_kept_apart(&graph, Layout::Claude, a, b)
                    && Alignment::of(a, b).verdict() == Verdict::Same
            };
            pairs
                .into_iter()
                .filter(is_merge)
                .flat_map(|pair| [pair.a, pair.b])
                .collect::<std::collections::BTreeSet<_>>()
        };
        let wanted = merges_among(candidates::all_pairs(&terms));
        assert_eq!(merges_among(candidates::similar_pairs(&terms)), wanted, "{}", directory.display());
        merges += wanted.len();
    }
    assert!(merges > 0);
}

#[test]
fn the_same_sentences_in_another_setting_are_another_note() {
    let with = |text: &str| format!("{KILN}\n{text}");
    for (ours, theirs) in [
        (format!("# Gas\n\n{KILN}"), format!("# Electric\n\n{KILN}")),
        (
            with("- gas\n  - vent the room\n- wood\n  - stoke the fire\n"),
            with("- gas\n  - stoke the fire\n- wood\n  - vent the room\n"),
        ),
        (with("1. Stop the fan\n2. Open the door\n"), with("1. Open the door\n2. Stop the fan\n")),
        (with("Safe:\n\n- Open the door\n"), with("Dangerous:\n\n- Open the door\n")),
        (with("See [it][a].\n\n[a]: x.md\n"), with("See [it][a].\n\n[a]: y.md\n")),
    ] {
        assert!(merged(&[("kiln.md", &ours), ("kiln copy.md", &theirs)]).changes.is_empty(), "{theirs}");
    }
    assert!(merged(&[("deploy_staging.md", KILN), ("deploy_prod.md", KILN)]).changes.is_empty());
    assert!(merged(&[("gas.md", KILN), ("electric.md", &with("Unplug it first.\n"))]).changes.is_empty());
    assert!(merged(&[("a.md", "## Steps\n\n- Run `make sync`\n- Edit it\n- Run `make sync`\n")]).changes.is_empty());
}

#[test]
fn aliases_and_tags_add_up() {
    let plan = merged(&[
        ("kiln.md", &format!("---\ntags:\n  - a\naliases: [b]\n---\n{KILN}")),
        ("kiln copy.md", &format!("---\ntags: [a, c]\naliases: d\n---\n{KILN}")),
    ]);
    assert_eq!(live(&plan)[0].1, format!("---\ntags:\n  - a\n  - c\naliases: [b, d]\n---\n{KILN}"));
}
