//! The inputs on disk. Each is a home directory of its own, built on first use.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufWriter, Result, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use crate::notes::{self, Note, Style, YEAR, YEAR_START};
use crate::prose::{Language, Writer};
use crate::timing::Case;

/// Where agnix looks for memory under a root.
pub const MEMORY: &str = ".claude/projects/p/memory";
const SEED: u64 = 7;

pub fn folder() -> PathBuf {
    let folder = std::env::var_os("DREAM_BENCH_DIR").map_or(std::env::temp_dir().join("dream-bench"), PathBuf::from);
    let folder = fs::create_dir_all(&folder).and_then(|()| folder.canonicalize()).expect("cannot use DREAM_BENCH_DIR");
    assert!(!folder.ancestors().any(|above| above.join(".git").exists()), "DREAM_BENCH_DIR must be outside git");
    folder
}

/// Builds `name`, unless this version of the generator has already finished it.
fn reused(name: &str, build: impl FnOnce(&Path) -> Result<()>) -> PathBuf {
    let mut version = DefaultHasher::new();
    [include_str!("prose.rs"), include_str!("notes.rs"), include_str!("inputs.rs")].hash(&mut version);
    let (home, version) = (folder().join(name), version.finish().to_string());
    let stamp = home.with_extension("built");
    if !home.exists() || fs::read_to_string(&stamp).ok().as_ref() != Some(&version) {
        _ = (fs::remove_file(&stamp), fs::remove_dir_all(&home));
        let built = fs::create_dir(&home).and_then(|()| build(&home)).and_then(|()| fs::write(stamp, version));
        built.unwrap_or_else(|cause| panic!("cannot build {}: {cause}", home.display()));
    }
    home
}

pub fn write(directory: &Path, notes: &[Note]) -> Result<()> {
    fs::create_dir_all(directory)?;
    notes.iter().try_for_each(|note| {
        let mut file = File::create(directory.join(&note.name))?;
        file.write_all(note.text.as_bytes())?;
        file.set_modified(UNIX_EPOCH + Duration::from_secs(note.mtime))
    })
}

/// Makes `to` a copy of the files directly in `from`, with their mtimes.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    _ = fs::remove_dir_all(to);
    fs::create_dir_all(to)?;
    fs::read_dir(from)?.flatten().filter(|entry| entry.path().is_file()).try_for_each(|entry| {
        let copy = to.join(entry.file_name());
        fs::write(&copy, fs::read(entry.path())?)?;
        File::options().write(true).open(copy)?.set_modified(entry.metadata()?.modified()?)
    })
}

pub fn english(style: Style, count: usize) -> Vec<Note> {
    notes::topics(Language::English, style, count, SEED)
}

pub fn empty() -> PathBuf {
    reused("empty-home", |_| Ok(()))
}

pub fn topics(language: Language, style: Style, count: usize) -> PathBuf {
    let name = format!("{language:?}-{style:?}-{count}").to_lowercase();
    reused(&name, |home| write(&home.join(MEMORY), &notes::topics(language, style, count, SEED)))
}

/// The memory directory itself, and no home: under `.claude`, dream would take the logs for topic notes.
pub fn logs() -> PathBuf {
    reused("year-of-logs", |directory| write(directory, &notes::logs()))
}

pub fn projects() -> PathBuf {
    reused("200-projects", |home| {
        (0..200).try_for_each(|project| {
            let notes =
                notes::topics(Language::English, Style::Varied, [5, 10, 20, 40, 125][project % 5], project as u64);
            write(&home.join(format!(".claude/projects/p{project}/memory")), &notes)
        })
    })
}

/// 300 notes, each committed when it was written, among 10,000 commits to other files.
pub fn repository() -> PathBuf {
    const COMMITS: u64 = 10_000;
    reused("10000-commits", |home| {
        let notes = english(Style::Varied, 300);
        let (index, topics) = notes.split_last().expect("the index comes last");
        let (mut pending, mut writer) = (topics.iter().peekable(), Writer::new(Language::English, SEED));
        let put = |path: String, text: &str| format!("M 644 inline {path}\ndata {}\n{text}\n", text.len());
        let mut stream = String::new();
        for time in (1..=COMMITS).map(|commit| YEAR_START + YEAR * commit / COMMITS) {
            stream += &format!("commit refs/heads/main\ncommitter B <b@example.com> {time} +0000\ndata 4\nWork\n");
            stream +=
                &put(format!("src/{}/{}.txt", writer.random.below(20), writer.random.below(20)), &writer.blocks(500));
            if let Some(note) = pending.next_if(|note| note.mtime <= time) {
                stream += &put(format!("{MEMORY}/{}", note.name), &note.text);
                if let Some(end) = index.text.find(&note.name).and_then(|at| Some(at + index.text[at..].find('\n')?)) {
                    stream += &put(format!("{MEMORY}/{}", index.name), &index.text[..=end]);
                }
            }
        }
        let git = |arguments: &[&str]| Case::new("git", "git", home, arguments);
        git(&["init", "--initial-branch=main"]).run();
        let stream_file = home.join(".git/stream");
        fs::write(&stream_file, stream)?;
        let import = git(&["fast-import", "--quiet"]).command().stdin(File::open(&stream_file)?).status()?;
        assert!(import.success(), "git fast-import: {import}");
        git(&["reset", "--hard"]).run();
        // A checkout loses the mtimes.
        fs::remove_file(stream_file).and_then(|()| write(&home.join(MEMORY), &notes))
    })
}

/// A gigabyte of sessions. Each reads many files, and writes one of the 300 notes under `notes_home`.
pub fn transcripts(notes_home: &Path) -> PathBuf {
    reused("gigabyte-of-transcripts", |home| {
        let (project, mut writer) = (home.join(".claude/projects/p"), Writer::new(Language::English, SEED));
        fs::create_dir_all(&project)?;
        let sources: Vec<String> = (0..100).map(|size| writer.blocks(100 + size * size)).collect();
        for (session, note) in english(Style::Varied, 300)[..300].iter().enumerate() {
            let mut file = BufWriter::new(File::create(project.join(format!("{session}.jsonl")))?);
            let (day, path) = (notes::date(note.mtime), notes_home.join(MEMORY).join(&note.name));
            let mut written = 0;
            while written < 1_000_000_000 / 300 {
                let source = &sources[writer.random.below(sources.len())];
                let rows = tool_call(&day, written, "Read", r#"{"file_path":"/project/src/main.rs"}"#, source);
                file.write_all(rows.as_bytes())?;
                written += rows.len();
            }
            let input = format!(r#"{{"file_path":{path:?},"content":{:?}}}"#, note.text);
            file.write_all(tool_call(&day, written, "Write", &input, "File created").as_bytes())?;
            file.flush()?;
        }
        Ok(())
    })
}

/// A call's row and its result's. For the text generated here, Rust's quoting is also JSON's.
fn tool_call(day: &str, id: usize, tool: &str, input: &str, result: &str) -> String {
    let row = |role: &str, item: String| {
        format!(r#"{{"type":"{role}","timestamp":"{day}T12:00:00.000Z","message":{{"content":[{item}]}}}}"#) + "\n"
    };
    row("assistant", format!(r#"{{"type":"tool_use","id":"t{id}","name":"{tool}","input":{input}}}"#))
        + &row("user", format!(r#"{{"type":"tool_result","tool_use_id":"t{id}","content":{result:?}}}"#))
}
