//! Runs the command in a directory of its own.

use std::path::PathBuf;
use std::process::Command;

use lanefall::AgentFile;
use serde_json::Value;
use tempfile::TempDir;

/// Every way to train, at a size where a generation takes milliseconds.
pub const METHODS: [&str; 15] = [
    "ga --height 6 --population 12 --games 6",
    "ga --preset kothur --height 5 --games 3 --max-pieces 40",
    "cem --height 6 --population 12 --games 6",
    "cmaes --height 6 --population 12 --games 6",
    "pso --height 6 --population 12 --games 6",
    "lpi --height 6 --games 12",
    "value --inputs 1 --height 5 --width 16 --boards 4000 --games 2",
    "cem --rules nes --level 19 --hold --population 6 --games 2 --max-lines 4",
    "dqn --rules classic --height 6 --hold --layers 8 --episodes 30 --updates 1 --batch 32 --replay 300 --games 2",
    "dqn --preset titan --layers 5,3 --episodes 12 --batch 32 --replay 300 --games 2 --max-pieces 50",
    "neuro --layers 4 --population 8 --elite 1 --parents 2 --games 1 --level 29",
    "neuro --preset galland --layers 2",
    "neuro --cycle --layers 2 --population 10 --level 29",
    "conv --filters 2 --population 5 --games 2 --level 29 --max-pieces 30",
    "neat --output placements --height 5 --population 8 --games 2 --node-rate 0.5",
];

pub struct Sandbox(TempDir);

/// What a finished command left.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|s| String::from_utf8(s).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Stores a sample as `stored.toml`, and checks that it, a rewrite of it and its image all export
    /// as that image.
    #[track_caller]
    pub fn with_sample(text: &str, image: &[u8]) -> Self {
        let sandbox = Self::new();
        sandbox.write("stored.toml", text);
        sandbox.write("stored.bin", image);
        AgentFile::parse(text, "sample").unwrap().save(sandbox.path("rewritten.toml")).unwrap();
        for agent in ["stored.toml", "rewritten.toml", "stored.bin"] {
            sandbox.run(&format!("export {agent} --out a.bin")).text();
            assert!(std::fs::read(sandbox.path("a.bin")).unwrap() == image, "{agent}");
        }
        sandbox
    }

    /// Checks that the command in an agent's provenance makes the same file, and gives that command.
    #[track_caller]
    pub fn make_again(&self, agent: &str) -> String {
        let file: toml::Table = self.read(agent).parse().unwrap();
        let command = file["provenance"]["command"].as_str().unwrap();
        self.run(&(command.replace("lanefall ", "") + " --out again.toml")).text();
        assert_eq!(self.read(agent), self.read("again.toml"));
        command.into()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanefall"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, "")
    }

    pub fn feed(&self, arguments: &str, stdin: impl Into<Vec<u8>>) -> Ran {
        let mut command = assert_cmd::Command::from_std(self.command(arguments));
        command.write_stdin(stdin).output().unwrap().into()
    }
}

/// The text of a file in `tests/data/cases`.
pub fn case(name: &str) -> String {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/data/cases");
    std::fs::read_to_string(folder.join(name)).unwrap()
}

/// Runs a command that needs no files.
pub fn run(arguments: &str) -> Ran {
    Sandbox::new().run(arguments)
}

impl Ran {
    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    pub fn json_lines(self) -> Vec<Value> {
        self.text().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Checks for status 0, and a warning that has all these parts.
    #[track_caller]
    pub fn warned(&self, parts: &[&str]) {
        self.failed(0, &[parts, &["warning"]].concat());
    }

    /// Checks for status 2, and a message that has all these parts.
    #[track_caller]
    pub fn refused(&self, parts: &[&str]) {
        self.failed(2, parts);
    }

    #[track_caller]
    pub fn failed(&self, status: i32, parts: &[&str]) {
        assert_eq!(self.status, Some(status), "{self:?}");
        for part in parts {
            assert!(self.stderr.contains(part), "{part:?} is not in {:?}", self.stderr);
        }
    }
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// Checks that some games of `eval` do not depend on how the work is done.
#[track_caller]
pub fn assert_same_on_any_work(games: &str) {
    let results = |work| run(&format!("eval {games} {work} --json")).json()["results"].take();
    let expected = results("--threads 1");
    for work in ["--threads 2", "--threads 5", "--simd scalar"] {
        assert_eq!(results(work), expected, "{games} {work}");
    }
}

/// Whether a line of shell runs the command.
pub fn is_ours(line: &str) -> bool {
    line.starts_with("lanefall ") || line.contains("| lanefall ")
}

/// Whether a line of shell reaches for a board. No test may run one where a real board could be.
pub fn needs_a_board(line: &str) -> bool {
    let writes_a_file = line.contains("--out");
    line.contains("--port")
        || line.contains(" device ")
        || line.contains(" flash ") && !writes_a_file
}

/// Every line of the `sh` blocks in the README and the docs.
pub fn shell_lines_in_the_manual() -> Vec<String> {
    let root = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..");
    let pages = std::fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = pages.filter(|page| page.extension().unwrap() == "md").collect();
    pages.sort();
    let pages = pages.into_iter().chain([root.join("README.md")]);
    let text: String = pages.map(|page| std::fs::read_to_string(page).unwrap()).collect();
    let text = text.replace("\\\n", " ");
    let blocks = text.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    blocks.flat_map(str::lines).filter(|line| !line.is_empty()).map(String::from).collect()
}
