use super::*;
use crate::calendar::Day;
use crate::lexicon::{self, Language, Lexicon};
use crate::outcome::Pass;
use crate::plan::plan;

fn written_on(day: &str) -> Options {
    let day: Day = day.parse().unwrap();
    Options { written_on: Some(day), passes: vec![Pass::Dates], ..Options::new(day) }
}

fn dated_on(day: &str, line: &str) -> String {
    plan(&Memory::of(&[("note.md", line)]), &written_on(day)).unwrap().after.notes["note.md"].text.clone()
}

#[test]
fn the_examples_beside_each_rule_hold() {
    let mut wrong = Vec::new();
    for source in lexicon::dates::SOURCES {
        let file: toml::Table = lexicon::built_in(source);
        for rule in ["phrase", "cue", "wording"].iter().flat_map(|kind| file[*kind].as_array().unwrap()) {
            let list = |key| rule.get(key).and_then(toml::Value::as_array).into_iter().flatten();
            for (line, wanted) in
                list("rewrites").map(|pair| (&pair[0], &pair[1])).chain(list("keeps").map(|line| (line, line)))
            {
                let result = dated_on("2026-03-05", line.as_str().unwrap());
                if result != wanted.as_str().unwrap() {
                    wrong.push(format!("{}: {result}", rule["name"]));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn every_cue_compiles_and_has_an_example() {
    let lexicon = Lexicon::default();
    for cue in Language::ALL.iter().flat_map(|&language| &lexicon.dates(language).file.cue) {
        assert!(!cue.patterns.is_match("") && !cue.unless.is_match(""), "{} matches anything", cue.name);
        assert!(cue.keeps.len() + cue.rewrites.len() > 0, "{}", cue.name);
    }
}

#[test]
fn months_years_and_leap_days_turn_over() {
    assert_eq!(dated_on("2028-03-01", "It ran yesterday."), "It ran on 2028-02-29.");
    assert_eq!(dated_on("2027-03-01", "It ran yesterday."), "It ran on 2027-02-28.");
    assert_eq!(dated_on("2026-03-31", "It ran last month."), "It ran in 2026-02.");
    assert_eq!(dated_on("2027-01-01", "It ran last week."), "It ran in the week of 2026-12-21.");
    assert_eq!(
        dated_on("2026-12-31", "明日から新版にする。再来月に移る。"),
        "2027-01-01から新版にする。2027-02に移る。"
    );
}

#[test]
fn a_day_that_the_sentence_names_is_not_given_twice() {
    for (line, day, other) in [
        ("On DAY the importer was retried twice by the on-call, and we fixed it tonight.", "Mar 5th", "Mar 15th"),
        ("We merged the importer this morning and wrote it up under 2026-DAY-notes.", "03-05", "03-06"),
        ("DAYの取引先との協議に向けて、明日までに資料を仕上げる。", "３月６日", "３月９日"),
        ("昨日の障害は、監視の記録ではDAYの深夜に始まっていた。", "3/4", "13/4"),
    ] {
        let (named, unnamed) = (line.replace("DAY", day), line.replace("DAY", other));
        assert_eq!(dated_on("2026-03-05", &named), named);
        assert_ne!(dated_on("2026-03-05", &unnamed), unnamed);
    }
}

#[test]
fn a_doubtful_phrase_goes_with_the_others_in_its_note() {
    let doubtful = "Orders from yesterday.";
    let events = "Broke the build yesterday. We fixed it this morning.";
    let rules = "Fetch yesterday's logs each morning. The heatmap highlights this week.";
    let is_dated_after = |others| !dated_on("2026-03-05", &format!("{others}\n\n{doubtful}")).ends_with(doubtful);
    assert!(is_dated_after(events) && !is_dated_after(rules));
    let alone = plan(&Memory::of(&[("note.md", doubtful)]), &written_on("2026-03-05")).unwrap();
    assert!(alone.changes.is_empty() && alone.findings[0].rule == Rule::PossibleDate);
}

#[test]
fn what_cannot_be_dated_is_reported_unless_it_is_a_rule() {
    let options = Options { passes: vec![Pass::Dates], ..Options::new("2026-03-05".parse().unwrap()) };
    let rules = |line| -> Vec<Rule> {
        plan(&Memory::of(&[("note.md", line)]), &options).unwrap().findings.iter().map(|finding| finding.rule).collect()
    };
    assert_eq!(rules("Review next Friday."), [Rule::AmbiguousDate]);
    assert_eq!(rules("レビューは今度の金曜。"), [Rule::AmbiguousDate]);
    assert_eq!(rules("Flaky lately."), [Rule::VagueDate]);
    assert_eq!(rules("Always list the files that changed recently."), []);
}

#[test]
fn a_diary_keeps_an_order_to_read_the_days_file() {
    let changes =
        |line| plan(&Memory::of(&[("2026-03-05.md", line)]), &written_on("2026-03-05")).unwrap().changes.len();
    assert_eq!([changes("- Update today's notes"), changes("- Updated today's notes")], [0, 1]);
}

#[test]
fn a_run_of_phrases_settles() {
    for clause in ["tonight without making an account and ", "今日 3 回、桁の足りない品番が倉庫へ流れた・"]
    {
        let dated = dated_on("2026-03-05", &clause.repeat(12));
        assert_eq!(dated_on("2026-03-05", &dated), dated);
        assert_eq!(dated_on("2026-03-05", &clause.repeat(60)), clause.repeat(60));
    }
}

#[test]
fn a_description_stays_valid_yaml() {
    let note = "---\ndescription: \"Broke yesterday: see log\"\nname: yesterday\n---\n";
    assert_eq!(
        dated_on("2026-03-05", note),
        "---\ndescription: \"Broke on 2026-03-04: see log\"\nname: yesterday\n---\n"
    );
}

#[test]
fn marks_exempt_a_line_and_a_note() {
    for note in ["It ran yesterday. <!-- dream:keep -->", "---\npinned: true\n---\nIt ran yesterday."] {
        assert_eq!(dated_on("2026-03-05", note), note);
    }
}

#[test]
fn a_new_hook_takes_no_phrase_that_the_index_could_date() {
    let options = Options { passes: vec![Pass::Index], ..Options::new("2026-03-05".parse().unwrap()) };
    for (description, is_copied) in
        [("Forecast for tomorrow", false), ("再来週 納品", false), ("What the importer does today", true)]
    {
        let note = format!("---\ndescription: {description}\n---\nText\n");
        let memory = Memory::of(&[("MEMORY.md", "# メモ\n\n## Status\n"), ("note.md", &note)]);
        let index = plan(&memory, &options).unwrap().after.notes["MEMORY.md"].text.clone();
        assert!(index.contains("note.md") && index.contains(description) == is_copied, "{index}");
    }
}
