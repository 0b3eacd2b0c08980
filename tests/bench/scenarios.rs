//! What is measured. Scenarios that share a table stand together.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::inputs::{self, MEMORY};
use crate::notes::Style::{self, Templated, Undated, Varied};
use crate::prose::Language::{English, Japanese};
use crate::table::{Tables, optional, ratio, size, time};
use crate::timing::{Case, median, medians};

type Scenario = fn(&mut Tables, &str);

pub const ALL: &[(&str, Scenario)] = &[
    ("peers-small-40", |tables, name| peers(tables, name, &inputs::topics(English, Varied, 40))),
    ("peers-medium-300", |tables, name| peers(tables, name, &inputs::topics(English, Varied, 300))),
    ("peers-large-10k", |tables, name| peers(tables, name, &inputs::topics(English, Varied, 10_000))),
    ("japanese-medium-300", |tables, name| peers(tables, name, &inputs::topics(Japanese, Varied, 300))),
    ("japanese-large-10k", |tables, name| peers(tables, name, &inputs::topics(Japanese, Varied, 10_000))),
    ("template-5k", |tables, name| peers(tables, name, &inputs::topics(English, Templated, 5_000))),
    ("real-40", |tables, name| real(tables, name, 40)),
    ("real-300", |tables, name| real(tables, name, 300)),
    ("scale-100k", scale),
    ("git", |tables, name| overhead(tables, name, preview(&english(300)), preview(&inputs::repository()))),
    ("transcripts-dated", |tables, name| transcripts(tables, name, Varied)),
    ("transcripts-undated", |tables, name| transcripts(tables, name, Undated)),
    ("run-undo-medium-300", |tables, name| run_and_undo(tables, name, 300)),
    ("run-undo-large-10k", |tables, name| run_and_undo(tables, name, 10_000)),
    ("search-medium-300", |tables, name| search(tables, name, &english(300).join(MEMORY))),
    ("search-large-10k", |tables, name| search(tables, name, &english(10_000).join(MEMORY))),
    ("search-logs", |tables, name| search(tables, name, &inputs::logs())),
    ("digests", digests),
    ("formats-medium-300", |tables, name| formats(tables, name, 300)),
    ("formats-large-10k", |tables, name| formats(tables, name, 10_000)),
    ("all-200-projects", all_projects),
    ("corpus", corpus),
];

fn english(count: usize) -> PathBuf {
    inputs::topics(English, Varied, count)
}

fn dream(home: &Path, arguments: &[&str]) -> Case {
    dream_on(home.join(MEMORY), home, arguments)
}

/// `target` is a memory directory, or `--all`.
fn dream_on(target: impl AsRef<OsStr>, home: &Path, arguments: &[&str]) -> Case {
    let program = env::var_os("DREAM").or(option_env!("CARGO_BIN_EXE_dream").map(Into::into)).expect("set DREAM");
    let program = fs::canonicalize(program).expect("cannot find the dream binary");
    let mut case = Case::new(&format!("`{}`", [&["dream"], arguments].concat().join(" ")), program, home, arguments);
    // undo takes no settings.
    if arguments != ["undo"] {
        case.arguments.extend(["--today".into(), "2027-01-02".into()]);
    }
    case.arguments.push(target.as_ref().into());
    Case { may_find_faults: arguments.first() == Some(&"check"), ..case }
}

fn preview(home: &Path) -> Case {
    dream(home, &["--dry-run"])
}

fn agnix(home: &Path) -> Option<Case> {
    let on_path = || env::split_paths(&env::var_os("PATH")?).map(|bin| bin.join("agnix")).find(|file| file.is_file());
    let program = env::var_os("AGNIX").map(PathBuf::from).or_else(on_path)?.canonicalize().ok()?;
    let case = Case::new("agnix", program, home, &["--format", "json", "--max-files", "0", "."]);
    Some(Case { may_find_faults: true, ..case })
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).unwrap_or_else(|cause| panic!("{}: {cause}", folder.display()));
    entries.flatten().map(|entry| entry.path())
}

fn input_bytes(home: &Path) -> f64 {
    entries(&home.join(MEMORY)).flat_map(fs::metadata).map(|file| file.len() as f64).sum()
}

fn peers(tables: &mut Tables, name: &str, home: &Path) {
    let grep = Case::new("grep", "grep", home, &["-rc", "e", MEMORY]);
    let cases: Vec<Case> = [grep, dream(home, &["check"]), preview(home)].into_iter().chain(agnix(home)).collect();
    let times = medians(&cases);
    let agnix = times.get(3).copied();
    let mut cells = vec![name.into(), size(input_bytes(home)), optional(agnix, time)];
    cells.extend(times[..3].iter().copied().map(time));
    cells.extend(times[1..3].iter().map(|own| optional(agnix.map(|peer| peer / own), ratio)));
    tables.row(
        &["Scenario", "Input", "agnix", "`grep -rc`", "Check", "Preview", "agnix ÷ check", "agnix ÷ preview"],
        &cells,
    );
}

fn scale(tables: &mut Tables, _: &str) {
    for command in ["check", "--dry-run"] {
        let counts = [10_000, 100_000];
        let cases = counts.map(|count| dream(&english(count), &[command]));
        let (times, peaks) = (medians(&cases), cases.each_ref().map(Case::peak_memory));
        for (at, case) in cases.iter().enumerate() {
            let (input, peak) = (input_bytes(&case.home), peaks[at]);
            let mut cells = vec![case.label.clone(), counts[at].to_string(), size(input), time(times[at])];
            cells.extend([ratio(times[at] / times[0]), optional(peak, size)]);
            cells.extend([peaks[0], Some(input)].map(|base| optional(peak.zip(base).map(|(a, b)| a / b), ratio)));
            tables.row(&["Command", "Notes", "Input", "Time", "Growth", "Peak RSS", "Growth", "RSS ÷ input"], &cells);
        }
    }
}

fn overhead(tables: &mut Tables, name: &str, without: Case, with: Case) {
    let times = medians(&[without, with]);
    let cells = [name.into(), time(times[0]), time(times[1]), time(times[1] - times[0])];
    tables.row(&["Preview of 300 notes", "Without", "With", "Added"], &cells);
}

fn transcripts(tables: &mut Tables, name: &str, style: Style) {
    let notes = inputs::topics(English, style, 300);
    let with = Case { home: inputs::transcripts(&english(300)), ..preview(&notes) };
    overhead(tables, name, preview(&notes), with);
}

fn list(tables: &mut Tables, name: &str, cases: &[Case]) {
    for (case, seconds) in cases.iter().zip(medians(cases)) {
        tables.row(&["Scenario", "Command", "Time"], &[name.into(), case.label.clone(), time(seconds)]);
    }
}

fn run_and_undo(tables: &mut Tables, name: &str, count: usize) {
    let (home, notes) = (inputs::folder().join("run-and-undo"), inputs::english(Varied, count));
    let (run, undo) = (dream(&home, &[]), dream(&home, &["undo"]));
    // Undo restores the notes but leaves a journal, so every round starts afresh.
    let prepare = Box::new(move || {
        _ = fs::remove_dir_all(&home);
        inputs::write(&home.join(MEMORY), &notes).expect("cannot write the notes");
    });
    list(tables, name, &[Case { prepare, ..run }, undo]);
}

fn search(tables: &mut Tables, name: &str, directory: &Path) {
    let case = |query| {
        let label = format!("`dream search {query:?}`");
        Case { label, ..dream_on(directory, &inputs::empty(), &["search", query]) }
    };
    list(tables, name, &["fixed", "fixed last month"].map(case));
}

fn digests(tables: &mut Tables, name: &str) {
    list(tables, name, &[dream_on(inputs::logs(), &inputs::empty(), &["--dry-run", "--only", "digest"])]);
}

fn formats(tables: &mut Tables, name: &str, count: usize) {
    let home = english(count);
    for command in ["check", "--dry-run"] {
        let formats = ["text", "json", "sarif", "github", "html"];
        list(tables, name, &formats.map(|format| dream(&home, &[command, "--format", format])));
    }
}

fn all_projects(tables: &mut Tables, name: &str) {
    let home = inputs::projects();
    list(
        tables,
        name,
        &["check", "--dry-run"]
            .map(|command| Case { label: format!("`dream {command} --all`"), ..dream_on("--all", &home, &[command]) }),
    );
}

fn real_directories() -> Option<Vec<PathBuf>> {
    let root = fs::canonicalize(env::var_os("DREAM_CORPUS")?).expect("cannot find DREAM_CORPUS");
    let folders = |parent: PathBuf| entries(&parent).filter(|path| path.is_dir());
    let mut directories: Vec<PathBuf> = folders(root).flat_map(folders).collect();
    assert!(!directories.is_empty(), "DREAM_CORPUS has no directories two levels below it");
    directories.sort();
    Some(directories)
}

/// The real directory that is nearest to `count` files.
fn real(tables: &mut Tables, name: &str, count: usize) {
    let distance = |directory: &PathBuf| entries(directory).count().abs_diff(count);
    if let Some(directory) = real_directories().into_iter().flatten().min_by_key(distance) {
        let home = inputs::folder().join(name);
        inputs::copy(&directory, &home.join(MEMORY)).expect("cannot copy the notes");
        peers(tables, &format!("{name} ({} files)", entries(&home.join(MEMORY)).count()), &home);
    }
}

fn corpus(tables: &mut Tables, _: &str) {
    let Some(directories) = real_directories() else { return };
    let home = inputs::empty();
    for command in ["check", "--dry-run"] {
        // A real index may be impossible to fit.
        let on = |directory| Case { may_find_faults: true, ..dream_on(directory, &home, &[command]) };
        let cases: Vec<Case> = directories.iter().map(on).collect();
        let times = medians(&cases);
        let (slowest, total) = (times.iter().copied().fold(0.0, f64::max), times.iter().sum());
        let cells = [cases[0].label.clone(), cases.len().to_string(), time(median(times)), time(slowest), time(total)];
        tables.row(&["Corpus", "Directories", "Median", "Slowest", "Total"], &cells);
    }
}
