//! Every flag of `train`, `eval` and `compare` changes the result, or gets a message that names it.

use crate::support::{Sandbox, run};

/// A value for each flag that differs from every default, and the flags that it needs beside it.
const SAMPLES: &[(&str, &str, &str)] = &[
    ("--preset", "kothur", ""),
    ("--features", "holes,bumpiness,landing_height", ""),
    ("--objective", "score", "--rules classic"),
    ("--objective", "score", "--rules marathon --objective lines"),
    ("--generations", "3", ""),
    ("--population", "7", ""),
    ("--games", "3", ""),
    ("--from", "dt20", ""),
    ("--keep-surface", "", ""),
    ("--other-stacks", "", ""),
    ("--smoothing", "0.9", ""),
    ("--width", "32", ""),
    ("--inputs", "2", ""),
    ("--boards", "7000", ""),
    ("--margin", "1", ""),
    ("--decay", "1", ""),
    ("--fresh-network", "", "--from net.toml --height 5"),
    ("--add-speed", "", "--from dt10 --rules nes"),
    ("--loss-cost", "1", "--rules nes"),
    ("--layers", "3", ""),
    ("--episodes", "7", ""),
    ("--updates", "2", ""),
    ("--batch", "5", ""),
    ("--replay", "20", ""),
    ("--learning-rate", "0.05", ""),
    ("--discount", "0.1", ""),
    ("--exploration", "0.9", ""),
    ("--final-exploration", "1", ""),
    ("--noise", "3", ""),
    ("--safe-mutations", "0.1", ""),
    ("--patches", "0.1", ""),
    ("--mutation-rate", "0.9", "--patches 0"),
    ("--elite", "0", ""),
    ("--parents", "1", ""),
    ("--output", "buttons", "--rules nes"),
    ("--moves", "9", ""),
    ("--filters", "3", ""),
    ("--node-rate", "1", ""),
    ("--connection-rate", "1", "--node-rate 1 --generations 3"),
    ("--rules", "guideline", ""),
    ("--height", "4", ""),
    ("--preview", "2", ""),
    ("--preview", "0", "--depth 2 --preview 1 --beam 3"),
    ("--hold", "", ""),
    ("--no-hold", "", "--rules guideline"),
    ("--no-tucks", "", "--rules guideline"),
    ("--half-turns", "", "--rules classic"),
    ("--all-spin", "", "--rules classic"),
    ("--level", "29", "--rules nes"),
    ("--tap-hz", "30", "--rules nes --level 29"),
    ("--reaction-frames", "21", "--rules nes"),
    ("--double-killscreen", "", "--rules nes"),
    ("--cycle", "", "--rules nes"),
    ("--pieces", "OSZT", ""),
    ("--piece-set", "SZ", ""),
    ("--depth", "2", "--beam 3"),
    ("--lookahead", "worst", ""),
    ("--lookahead", "worst", "--depth 2 --beam 3"),
    ("--lookahead", "queue", "--depth 2 --beam 3"),
    ("--beam", "2", ""),
    ("--beam", "1", "--depth 2 --beam 3"),
    ("--seed", "5", ""),
    ("--max-pieces", "3", ""),
    ("--max-lines", "1", "--games 8"),
    ("--svg", "plot.svg", ""),
    ("--csv", "rows.csv", ""),
    ("--run-dir", "run", ""),
];

/// Flags whose effect is on time, on speed or on the form of the output, and which have tests of their own.
const TESTED_ELSEWHERE: [&str; 7] =
    ["--time", "--threads", "--simd", "--json", "--out", "--resume", "--help"];

/// The flags that `--help` lists for a command.
fn flags_of(command: &str) -> Vec<String> {
    let help = run(&format!("{command} -h")).text();
    let first_words = help.lines().filter(|line| line.find("--").is_some_and(|column| column <= 6));
    let flags =
        first_words.filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--")));
    flags.map(String::from).collect()
}

/// Joins groups of flags. A flag in a later group replaces the same one in an earlier group.
fn merged(groups: &[&str]) -> String {
    let mut flags: Vec<&str> = Vec::new();
    for flag in groups.iter().flat_map(|group| group.split("--").skip(1)) {
        flags.retain(|earlier| earlier.split(' ').next() != flag.split(' ').next());
        flags.push(flag);
    }
    flags.iter().map(|flag| format!(" --{flag}")).collect()
}

/// Runs a command, and returns its messages and everything else that it leaves. The record of an
/// agent's settings is left out, since that changes even with a flag that does nothing.
fn observe(command: &str) -> (String, String) {
    let sandbox = Sandbox::new();
    sandbox.write("net.toml", include_str!("../data/network-v1.toml"));
    let ran = sandbox.run(&format!("{command} --json"));
    assert!(matches!(ran.status, Some(0 | 2)), "{command}: {ran:?}");
    let agent = std::fs::read_to_string(sandbox.path("a.toml")).unwrap_or_default();
    let mut agent: toml::Table = agent.parse().unwrap();
    agent.retain(|key, _| key != "search" && key != "provenance");
    (ran.stderr, format!("{} {agent} {:?}", ran.stdout, sandbox.files()))
}

/// Checks each flag of a command, on top of the flags that make it `small`.
fn check(command: &str, small: &str) {
    let flags = flags_of(command.split(' ').next().unwrap());
    assert!(flags.len() > 15, "{flags:?}");
    let (plain, mut ignored) = (observe(&format!("{command} {small}")), Vec::new());
    assert!(!plain.0.contains("error"), "{plain:?}");
    for flag in flags.iter().filter(|flag| !TESTED_ELSEWHERE.contains(&flag.as_str())) {
        let samples: Vec<_> = SAMPLES.iter().filter(|sample| sample.0 == flag).collect();
        assert!(!samples.is_empty(), "{flag} needs a sample");
        for (_, value, needs) in samples {
            let line = |last| format!("{command}{}", merged(&[small, needs, last]));
            let given = format!("{flag} {value}");
            let (messages, result) = observe(&line(&given));
            if !messages.contains(flag) && !messages.starts_with("error") {
                let without = if needs.is_empty() { plain.1.clone() } else { observe(&line("")).1 };
                ignored.extend((result == without).then(|| line(&given)));
            }
        }
    }
    assert!(ignored.is_empty(), "these ignore their last flag: {ignored:#?}");
}

#[test]
fn eval_ignores_no_flag() {
    for agent in ["dt10", "neuro"] {
        check(&format!("eval {agent}"), "--games 20 --max-pieces 60");
    }
}

#[test]
fn compare_ignores_no_flag() {
    check("compare dt10 kothur", "--games 20 --max-pieces 60");
}

#[test]
fn train_ignores_no_flag() {
    for (method, own) in [
        ("ga", "--population 8"),
        ("cem", "--population 8"),
        ("cmaes", "--population 8"),
        ("pso", "--population 8"),
        ("lpi", "--from dt10"),
        ("value", "--width 16 --boards 1"),
        ("dqn", "--layers 8 --episodes 40 --updates 1 --batch 16"),
        ("neuro", "--from neuro --population 8 --elite 1"),
        ("conv", "--output placements --population 4 --filters 2"),
        ("neat", "--output placements --population 6"),
    ] {
        check(
            &format!("train {method}"),
            &format!("--out a.toml --generations 2 --games 2 --max-pieces 40 {own}"),
        );
    }
}

#[test]
fn flags_that_do_nothing_get_a_warning() {
    for (command, flag) in [
        ("eval neuro --depth 3", "--depth"),
        ("eval neuro --hold", "--hold"),
        ("eval dt10 --rules nes --cycle --seed 2", "--seed"),
        ("eval dt10 --depth 2 --preview 1 --lookahead worst", "--lookahead"),
        ("train --objective score --population 2 --generations 1 --out a.toml", "--objective"),
    ] {
        run(&format!("{command} --games 1 --max-pieces 5")).warned(&[flag]);
    }
    assert_eq!(
        run("eval nes --beam 2 --lookahead worst --hold --preview 1 --games 1 --max-pieces 5")
            .stderr,
        ""
    );
}
