//! A year of an agent adding notes, with a run every night.

use std::collections::{BTreeMap, BTreeSet};

use dream::calendar::Day;

use crate::sandbox::{Sandbox, note, texts};

/// A made-up word for each number, so that no two notes are alike.
pub fn word(number: usize) -> String {
    let syllables = ["ba", "ko", "mi", "ru", "ze", "ta", "lo", "ni", "fu", "pa", "vo", "gi"];
    [1, 12, 144, 1728].map(|place| syllables[number / place % 12]).concat()
}

#[test]
fn a_year_of_growth_stays_under_budget_and_loses_no_fact() {
    let sandbox = Sandbox::with(&[("MEMORY.md", "# Memory\n")]);
    let (mut facts, mut departed) = (BTreeMap::new(), BTreeSet::<String>::new());
    for night in 0..365 {
        let day = "2026-01-01".parse::<Day>().unwrap().plus_days(night as i64).unwrap().to_string();
        let (kind, subject) = (["project", "reference", "project", "feedback", "project"][night % 5], word(night));
        let (name, fact) = (
            format!("{kind}_{subject}.md"),
            format!("{} {} {}", word(night + 400), word(night + 800), word(night + 1200)),
        );
        let description =
            ["DONE. ", "OBSOLETE: ", "", "", "", "", "", "", "", "", ""][night % 11].to_owned() + &subject;
        sandbox.write_on(&day, &name, note(kind, &description, &format!("{fact} broke yesterday.")));
        let mut added = format!(
            "- [About {subject}]({name}) — {}\n",
            format!("{subject} needs care in this way; ").repeat(1 + night % 6)
        );
        if night % 9 == 0 {
            added += &format!(
                "\n## Session {day}\n\n{}\n",
                (0..5).map(|line| format!("- inline {}\n", word(2000 + night * 5 + line))).collect::<String>()
            );
            facts.insert(format!("inline {}", word(2000 + night * 5)), "MEMORY.md".to_owned());
        }
        facts.extend((night % 11 != 1).then_some((fact, name)));
        sandbox.write_on(&day, "MEMORY.md", sandbox.read("MEMORY.md") + &added);
        // Smaller limits than the host's bring more compactions into the year.
        sandbox.run(&format!("--today {day} --max-lines 100 --max-chars 10000"));
        let index = sandbox.read("MEMORY.md");
        assert!(index.trim().lines().count() < 80 && index.chars().count() < 8000, "night {night}:\n{index}");
        assert!(!departed.iter().any(|name| index.contains(name)), "night {night}: an entry came back");
        departed.extend(facts.values().filter(|name| name.contains('_') && !index.contains(*name)).cloned());
    }
    assert!(sandbox.rules("findings", "check").iter().all(|rule| rule == "frontmatter"), "every note is reachable");
    let live: Vec<_> = texts(&sandbox.tree()).into_iter().filter(|(name, _)| !name.starts_with('.')).collect();
    assert!(facts.keys().all(|fact| live.iter().any(|(_, text)| text.contains(fact))));
    assert!(!live.iter().any(|(_, text)| text.contains("yesterday")));
    let sub_indexes: Vec<_> = live.iter().map(|(name, _)| name).filter(|name| name.starts_with("index-")).collect();
    assert!(sub_indexes.len() <= 16, "{sub_indexes:?}");
    assert!(
        facts.values().filter(|name| name.starts_with("feedback")).all(|name| !departed.contains(name)),
        "standing rules stay in view"
    );
}
