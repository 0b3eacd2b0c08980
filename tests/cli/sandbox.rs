//! A scratch home with a memory directory in it, and ways to run dream and git there.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use serde_json::Value;

pub const TODAY: &str = "2027-01-02";

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    /// `~/memory`, unless a test moves it.
    pub memory: PathBuf,
    pub cwd: PathBuf,
    pub variables: Vec<(&'static str, String)>,
}

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// Each file's bytes, mtime and mode.
pub type Tree = BTreeMap<String, (Vec<u8>, SystemTime, u32)>;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// `2026-03-05` stands for its noon in UTC.
pub fn instant(text: &str) -> SystemTime {
    dream::calendar::parse_instant(&if text.len() == 10 { format!("{text}T12:00:00Z") } else { text.to_owned() })
        .unwrap()
}

/// How many times over to run a randomised test. `just soak` raises it.
pub fn effort() -> usize {
    std::env::var("DREAM_TEST_EFFORT").map_or(1, |factor| factor.parse().unwrap())
}

/// The name that Claude Code gives the folder of a project at `path`.
pub fn slug(path: &Path) -> String {
    path.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

pub fn note(kind: &str, description: &str, body: &str) -> String {
    format!("---\ndescription: {description}\ntype: {kind}\n---\n\n{body}\n")
}

pub fn tree(root: &Path) -> Tree {
    let files = walkdir::WalkDir::new(root).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
    let entry = |entry: walkdir::DirEntry| {
        let (metadata, name) = (
            fs::metadata(entry.path()).unwrap(),
            entry.path().strip_prefix(root).unwrap().to_string_lossy().into_owned(),
        );
        (name, (fs::read(entry.path()).unwrap(), metadata.modified().unwrap(), metadata.permissions().mode()))
    };
    files.filter(|entry| entry.file_type().is_file()).map(entry).collect()
}

pub fn texts(tree: &Tree) -> BTreeMap<String, String> {
    tree.iter().map(|(name, (bytes, ..))| (name.clone(), String::from_utf8_lossy(bytes).into_owned())).collect()
}

impl Sandbox {
    pub fn new() -> Self {
        // Memory, where there is some, makes the many syncs quick.
        let folder = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
        let home = folder.path().canonicalize().unwrap();
        fs::create_dir(home.join("memory")).unwrap();
        Self { memory: home.join("memory"), cwd: home.clone(), home, _folder: folder, variables: Vec::new() }
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn of_fixture(name: &str) -> Self {
        Self::new().at(name).filled_from(name)
    }

    /// The same, with the memory directory at `path` below the home.
    pub fn at(mut self, path: &str) -> Self {
        _ = fs::remove_dir(&self.memory);
        self.memory = self.home.join(path);
        fs::create_dir_all(&self.memory).unwrap();
        self
    }

    pub fn filled_from(self, name: &str) -> Self {
        self.copy_of(&format!("memory/{name}"))
    }

    /// The same for any folder in `fixtures/`.
    pub fn copy_of(self, folder: &str) -> Self {
        tree(&fixture(folder)).iter().for_each(|(name, (bytes, ..))| self.write(name, bytes));
        self
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.write_on("2026-12-28", name, contents);
    }

    pub fn write_on(&self, when: &str, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.memory.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = File::create(&path).unwrap();
        file.write_all(contents.as_ref()).unwrap();
        file.set_modified(instant(when)).unwrap();
        self.chmod(name, 0o644);
    }

    pub fn chmod(&self, name: &str, mode: u32) {
        fs::set_permissions(self.memory.join(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.memory.join(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn has(&self, name: &str) -> bool {
        self.memory.join(name).exists()
    }

    pub fn tree(&self) -> Tree {
        tree(&self.memory)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("TZ", "UTC")
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(self.variables.iter().cloned()).current_dir(&self.cwd).stdin(Stdio::null());
        command
    }

    /// dream with exactly these arguments, and this on its standard input.
    pub fn answering(&self, input: &str, arguments: &[&str]) -> Outcome {
        let mut command = self.command(env!("CARGO_BIN_EXE_dream"));
        let mut child = command
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(self.home.to_str().unwrap(), "/HOME");
        Outcome { code: output.status.code().unwrap_or(-1), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    pub fn dream(&self, arguments: &[&str]) -> Outcome {
        self.answering("", arguments)
    }

    /// dream with these words, and then the memory directory.
    pub fn on_memory(&self, words: &str) -> Outcome {
        let mut arguments: Vec<&str> = words.split_whitespace().collect();
        let takes_today = !["undo", "log", "show", "schedule"].contains(arguments.first().unwrap_or(&""));
        arguments.extend(["--today", TODAY].into_iter().filter(|_| takes_today && !words.contains("--today")));
        self.dream(&[&arguments, &[self.memory.to_str().unwrap()][..]].concat())
    }

    /// The same, where it must succeed.
    #[track_caller]
    pub fn run(&self, words: &str) -> Outcome {
        self.on_memory(words).expect(0)
    }

    pub fn json(&self, words: &str) -> Value {
        let outcome = self.on_memory(&format!("{words} --format json"));
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{}", outcome.stderr))
    }

    /// The rules of the `changes` or `findings` of a command.
    pub fn rules(&self, list: &str, words: &str) -> Vec<String> {
        self.json(words)[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["rule"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub fn git(&self, when: &str, words: &str) {
        let mut git = self.command("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.org"])
            .args(words.split_whitespace())
            .current_dir(&self.memory);
        let output = git.env("GIT_AUTHOR_DATE", when).env("GIT_COMMITTER_DATE", when).output().unwrap();
        assert!(output.status.success(), "git {words}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn commit(&self, when: &str) {
        ["init -q", "add -A", "commit -qm notes"].iter().for_each(|words| self.git(when, words));
    }

    #[track_caller]
    pub fn git_apply(&self, folder: &Path, patch: &str) {
        let file = self.home.join("preview.patch");
        fs::write(&file, patch).unwrap();
        let output = self
            .command("git")
            .args(["apply", "--whitespace=nowarn", "--allow-empty"])
            .arg(file)
            .current_dir(folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{}\n{patch}", String::from_utf8_lossy(&output.stderr));
    }
}

impl Outcome {
    #[track_caller]
    pub fn expect(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.all().contains(words), "`{words}` is not in:\n{}", self.all());
        self
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}
