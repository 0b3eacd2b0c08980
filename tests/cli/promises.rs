//! The promises, over generated directories in every layout.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::nights::word;
use crate::sandbox::{Sandbox, effort, note, texts};

const LIMITS: &str = "--max-lines 60 --max-chars 5000 --max-bytes 9000";

/// What kind of thing to write, and which note or word it is about.
type Choice = (usize, usize);

#[derive(Clone, Debug)]
struct Directory {
    notes: Vec<Choice>,
    index: Vec<Choice>,
    is_crlf: bool,
}

fn directories() -> impl Strategy<Value = Directory> {
    let choices = |kinds: usize, most: usize| prop::collection::vec((0..kinds, 0..40_usize), 0..most);
    (choices(12, 40), choices(22, 110), any::<bool>()).prop_map(|(notes, index, is_crlf)| Directory {
        notes,
        index,
        is_crlf,
    })
}

fn sentence(seed: usize) -> String {
    (0..9).map(|at| word(seed * 9 + at)).collect::<Vec<_>>().join(" ") + "."
}

fn files(layout: &str, directory: &Directory) -> BTreeMap<String, String> {
    let (folder, logs, index) = match layout {
        "openclaw" => ("memory/", Some("memory/"), "MEMORY.md"),
        "vault" => ("Topics/", Some("DailyNote/2026/"), "Profile.md"),
        _ => ("", (layout == "logs").then_some(""), "MEMORY.md"),
    };
    let stem = |number: usize| format!("{}{}", ["n", "メモ", "my n", "n_"][number % 4], word(number));
    let path = |number: usize| format!("{folder}{}{}.md", if number % 7 == 6 { "sub/" } else { "" }, stem(number));
    let link = |number: usize| format!("[About {}]({})", word(number), path(number).replace(' ', "%20"));
    let mut files = BTreeMap::new();
    for (number, &(kind, other)) in directory.notes.iter().enumerate() {
        let (own, shared) =
            (sentence(number), format!("{}\n\n## Part\n\n- {}", sentence(100 + other % 3), sentence(110)));
        let text = match kind {
            0 => note("feedback", &word(number), &own),
            1 => note("project", "shared", &shared),
            2 => note("project", "shared", &format!("{shared}\n- {own}")),
            3 => note("project", &format!("SUPERSEDED by [[{}]]", stem(other)), &own),
            4 => note("project", "DONE. It shipped", &own),
            5 => format!("## 2026-03-05\n\n{own} It broke yesterday. 昨日直した。\n"),
            6 => format!("{own} See [[{}]] and [[{}#Part|this]].\n", stem(other), stem(other + 1)),
            7 => note("user", "a: b", &format!("- {own}\n- {own}")),
            8 => format!("---\npinned: true\n---\n{own} Yesterday it was so."),
            9 => String::new(),
            _ => note("reference", &word(number), &own),
        };
        files.insert(path(number), text);
        if let Some(logs) = logs.filter(|_| kind % 2 == 0) {
            let log = format!(
                "## Talk\n\nDecided: {own} It failed yesterday.\n\n- [ ] {}\n\n{}\n",
                sentence(other),
                format!("{} ", sentence(200)).repeat(20)
            );
            files.insert(format!("{logs}2026-{:02}-{:02}.md", 9 + other % 4, 1 + number % 28), log);
        }
    }
    let line = |(at, &(kind, other)): (usize, &Choice)| match kind {
        _ if layout == "vault" && kind > 2 => {
            format!("- 2026-{:02}-{:02} {}\n", 1 + kind % 12, 1 + other % 28, sentence(300 + at))
        }
        0 | 1 => format!("\n{} {}\n\n", "#".repeat(2 + kind), word(600 + at)),
        2 => format!("- See [[{}]]\n", stem(other)),
        3..=7 => format!("- {} — {}\n", link(other), sentence(300 + at)),
        8 | 9 => format!(
            "- {} — {} {}; 最後の節。{}\n",
            link(other),
            sentence(300 + at),
            sentence(500 + at),
            sentence(700 + at)
        ),
        10 => format!("- {}: {}\n  - {}\n", link(other), sentence(300 + at), link(other + 1)),
        11 => format!("\n| a | b |\n|---|---|\n| {} | {} |\n| {} | c |\n\n", link(other), word(at), link(other + 2)),
        12 => format!("\n```\n# {}\n```\n\n", sentence(300 + at)),
        13 => format!("\n{} {} is there.\n\n", sentence(300 + at), link(other)),
        14 => format!("- OBSOLETE: {}\n", sentence(300 + at)),
        15 => format!("\n<!-- {} -->\n\n", word(at)),
        16 => format!("- {} · {}\n", link(other), link(other + 3)),
        17 => format!("- {} broke yesterday\n", word(900 + at)),
        _ => format!("- {}\n", sentence(300 + at)),
    };
    files.insert(
        index.to_owned(),
        format!("# Memory\n\n{}", directory.index.iter().enumerate().map(line).collect::<String>()),
    );
    files
        .into_iter()
        .map(|(name, text)| (name, if directory.is_crlf { text.replace('\n', "\r\n") } else { text }))
        .collect()
}

fn sandbox_with(files: &BTreeMap<String, String>) -> Sandbox {
    let sandbox = Sandbox::new();
    files
        .iter()
        .enumerate()
        .for_each(|(at, (name, text))| sandbox.write_on(&format!("2026-{:02}-15", 1 + at % 12), name, text));
    sandbox
}

/// The runs of words between a text's links and line ends: what a move must keep word for word.
fn phrases(text: &str) -> Vec<String> {
    let links = regex::Regex::new(r"\[\[[^\]]*\]\]|\]\([^)]*\)|[\[\n|]").unwrap();
    links
        .split(text)
        .map(|part| part.chars().filter(|c| c.is_alphanumeric()).collect::<String>())
        .filter(|part| !part.is_empty())
        .collect()
}

fn dangling_links(files: &BTreeMap<String, String>) -> BTreeSet<String> {
    let links = regex::Regex::new(r"\]\(([^)#]+)|\[\[([^\]#|]+)").unwrap();
    let live = || files.iter().filter(|(name, _)| !name.starts_with('.'));
    let targets = live().flat_map(|(name, text)| links.captures_iter(text).map(move |link| (name, link)));
    let dangling =
        |(name, link): (&String, regex::Captures)| match link.get(1).map(|path| path.as_str().replace("%20", " ")) {
            Some(path) => (!files.contains_key(&dream::memory::paths::join(name, &path).unwrap()))
                .then(|| dream::memory::paths::stem(&path).to_owned()),
            None => (!live().any(|(name, _)| dream::memory::paths::stem(name) == &link[2])).then(|| link[2].to_owned()),
        };
    targets.filter_map(dangling).collect()
}

fn keeps_the_promises(layout: &str, directory: &Directory) {
    let files = files(layout, directory);
    let (sandbox, flags) =
        (sandbox_with(&files), format!("--layout {layout} {}", if layout == "vault" { "" } else { LIMITS }));
    let original = sandbox.tree();
    let patch = sandbox.run(&format!("--dry-run {flags}")).stdout;
    assert!(sandbox.tree() == original, "a preview writes nothing");
    sandbox.run(&flags);
    let (result, after) = (sandbox.tree(), texts(&sandbox.tree()));

    let findings = sandbox.rules("findings", &format!("check {flags}"));
    assert!(
        !findings.iter().any(|rule| ["over-limit", "near-limit", "orphan"].contains(&rule.as_str())),
        "it fits, and all is reachable: {findings:?}"
    );
    assert_eq!(dangling_links(&after).difference(&dangling_links(&files)).next(), None, "no link breaks");

    let mut dated = sandbox_with(&files);
    dated.run(&format!("--only dates {flags}"));
    let wanted = texts(&dated.tree());
    let all = after.values().flat_map(|text| phrases(text)).collect::<String>();
    assert_eq!(
        wanted.values().flat_map(|text| phrases(text)).find(|phrase| !all.contains(phrase)),
        None,
        "nothing is lost"
    );
    assert!(
        files.iter().all(|(name, text)| text.lines().count() == wanted[name].lines().count()),
        "dates keep every line"
    );
    let made_up = regex::Regex::new(r"(?-u:\b)(?:[bkmrztlnfpvg][aeiou]){4}(?-u:\b)").unwrap();
    let known: String = files.iter().flat_map(|(name, text)| [name.as_str(), text]).collect();
    let invented =
        after.values().flat_map(|text| made_up.find_iter(text)).find(|found| !known.contains(found.as_str()));
    assert_eq!(invented.map(|found| found.as_str()), None, "nothing is invented");

    dated = sandbox_with(&files);
    dated.variables.push(("RAYON_NUM_THREADS", "1".to_owned()));
    assert!(dated.run(&format!("--dry-run {flags}")).stdout == patch, "threads do not matter");
    dated.git_apply(&dated.memory, &patch);
    assert_eq!(texts(&dated.tree()), after, "the preview is the run");
    assert_eq!(sandbox.run(&format!("--dry-run {flags}")).stdout, "", "it settles");

    assert!(
        original.iter().all(|(name, old)| result.get(name).is_none_or(|new| if new.0 == old.0 {
            new == old
        } else {
            new.1 > old.1 && new.2 == old.2
        })),
        "the rest is left alone"
    );
    if result != original {
        sandbox.run("undo");
        assert!(sandbox.tree() == original, "it can be undone");
    }
}

fn holds_for(layout: &str) {
    let config = Config {
        cases: 12 * effort() as u32,
        rng_seed: RngSeed::Fixed(layout.len() as u64),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    };
    TestRunner::new(config)
        .run(&directories(), |directory| {
            keeps_the_promises(layout, &directory);
            Ok(())
        })
        .unwrap();
}

#[test]
fn claude() {
    holds_for("claude");
}

#[test]
fn subagent() {
    holds_for("subagent");
}

#[test]
fn logs() {
    holds_for("logs");
}

#[test]
fn openclaw() {
    holds_for("openclaw");
}

#[test]
fn vault() {
    holds_for("vault");
}
