//! `dream search`, and a year of daily logs.

use dream::calendar::Day;
use serde_json::Value;

use crate::nights::word;
use crate::sandbox::{Sandbox, TODAY};

fn hits(sandbox: &Sandbox, query: &str) -> Vec<Value> {
    let outcome = sandbox
        .dream(&[
            "search",
            query,
            "--today",
            TODAY,
            "--format",
            "json",
            "--limit",
            "99",
            sandbox.memory.to_str().unwrap(),
        ])
        .expect(0);
    serde_json::from_str::<Value>(&outcome.stdout).unwrap()["hits"].as_array().unwrap().clone()
}

fn files(sandbox: &Sandbox, query: &str) -> Vec<String> {
    hits(sandbox, query).iter().map(|hit| hit["file"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn finds_what_has_left_the_index() {
    let sandbox = Sandbox::of_fixture("overgrown");
    sandbox.run("");
    insta::assert_snapshot!(sandbox.run("search loyalty --limit 3").stdout);
    assert_eq!(hits(&sandbox, "regatta freeze")[0]["archived"], true);
}

#[test]
fn only_logs_fade_and_one_kanji_is_a_word() {
    let sandbox = Sandbox::with(&[
        ("MEMORY.md", "# M\n"),
        ("2026-01-05.md", "雨傘を貸した。\n"),
        ("2026-12-30.md", "雨傘を貸した。\n"),
    ]);
    sandbox.write_on("2020-01-01", "lending.md", "雨傘を貸した。\n");
    assert_eq!(files(&sandbox, "傘"), ["lending.md", "2026-12-30.md", "2026-01-05.md"]);
}

#[test]
fn a_year_of_logs_consolidates_and_is_searched() {
    let sandbox = Sandbox::with(&[("MEMORY.md", "# Memory\n")]);
    for number in 0..365 {
        let day = "2026-01-01".parse::<Day>().unwrap().plus_days(number as i64).unwrap().to_string();
        let talk = "We went over the orders and the weather at some length. ".repeat(20);
        sandbox.write_on(
            &day,
            &format!("{day}.md"),
            format!(
                "## Oven\n\n{talk}\n\nDecided: use {}, as it worked yesterday.\n\n窯の温度を記録した。\n",
                word(number)
            ),
        );
    }
    sandbox.run("");
    let tree = sandbox.tree();
    for month in 1..=12 {
        let logs: usize = tree
            .iter()
            .filter(|(name, _)| name.starts_with(&format!("2026-{month:02}")))
            .map(|(_, file)| file.0.len())
            .sum();
        assert!(tree[&format!("digests/2026-{month:02}.md")].0.len() * 5 <= logs);
    }
    assert!(
        sandbox.read("digests/2026-03.md").contains(&format!("use {}, as it worked yesterday (2026-02-28).", word(59)))
    );
    assert_eq!(sandbox.run("--dry-run").stdout, "");
    assert_eq!(files(&sandbox, &word(59)), ["digests/2026-03.md", "2026-03-01.md"]);
    assert_eq!(files(&sandbox, "3月1日 温度"), ["2026-03-01.md"]);
    assert_eq!(
        files(&sandbox, "weather last week"),
        (21..=27).map(|day| format!("2026-12-{day}.md")).collect::<Vec<_>>()
    );
    assert_eq!(files(&sandbox, "先月の温度").len(), 31);
    assert_eq!(files(&sandbox, "温度")[0], "2026-12-31.md");
}
