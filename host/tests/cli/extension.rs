//! Giving a stored run more generations or more time, and going on from a value network.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lanefall::Arena;
use lanefall::engine::Rules;
use lanefall::train::{Method, Training};
use serde_json::Value;

use crate::support::{METHODS, Sandbox, list, number};

fn table(sandbox: &Sandbox, name: &str) -> toml::Table {
    sandbox.read(name).parse().unwrap()
}

fn contents(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.read(name)).unwrap()["contents"].take()
}

#[test]
fn three_generations_and_three_more_give_the_known_agent_of_six() {
    let sandbox = Sandbox::new();
    let train = "train --population 12 --games 2 --height 6 --run-dir run --json";
    sandbox.run(&format!("{train} --generations 3 --out three.toml")).text();
    let log = sandbox.run(&format!("{train} --generations 6 --resume --out six.toml")).json_lines();
    assert_eq!(
        log.iter().map(|line| number(&line["generation"])).collect::<Vec<_>>(),
        [3.0, 4.0, 5.0]
    );
    let six = table(&sandbox, "six.toml");
    assert_eq!(six["weights"]["landing_height"], (-0.514_246_319_646_673_2).into());
    assert_eq!(six["provenance"]["training_pieces"], 8997.into());
    assert_eq!(six["provenance"]["lines_per_death"], 54.8.into());

    let fewer = sandbox.run(&format!("{train} --generations 5 --resume --out five.toml"));
    fewer.refused(&["--generations is less than the 6 that are done", "from the start of the run"]);
}

#[test]
fn an_extended_run_is_an_unbroken_one() {
    for method in METHODS {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("train {method} --generations 2 --run-dir run --out a.toml")).text();
        // The second time, the run is already finished, as when a scheduler starts a job again.
        for _ in 0..2 {
            sandbox.run("train --generations 4 --run-dir run --resume --out a.toml").text();
        }
        // The learning rate of `value` reached zero where the first run ended.
        let decay = if method.starts_with("value") { "--decay 2" } else { "" };
        sandbox
            .run(&format!("train {method} {decay} --generations 4 --run-dir whole --out b.toml"))
            .text();
        assert!(sandbox.read("a.toml") == sandbox.read("b.toml"), "{method}");
        for file in ["settings.json", "log.jsonl"] {
            assert_eq!(
                sandbox.read(&format!("run/{file}")),
                sandbox.read(&format!("whole/{file}"))
            );
        }
        let milestones =
            |run| contents(&sandbox, &format!("{run}/checkpoint.json"))["milestones"].take();
        assert_eq!(milestones("run"), milestones("whole"), "{method}");
    }
}

/// The time limit falls in the middle of a generation, which must leave no trace.
#[test]
fn a_timed_run_can_be_given_more_of_either_budget() {
    for method in [METHODS[2], METHODS[8], METHODS[10]] {
        let sandbox = Sandbox::new();
        let train = |flags: &str| {
            sandbox.run(&format!("train {flags} --run-dir run --resume --out a.toml")).text();
            table(&sandbox, "a.toml")["provenance"]["generations"].as_integer().unwrap()
        };
        let first = train(&format!("{method} --time 100ms"));
        let second = train(&format!("--generations {}", first + 2));
        assert_eq!(second, first + 2, "{method}");
        let seconds = number(&contents(&sandbox, "run/checkpoint.json")["seconds"]);
        assert!(train(&format!("--time {}", 2.0 * seconds + 0.3)) > second, "{method}");
        sandbox.make_again("a.toml");
    }
}

#[test]
fn a_value_run_that_time_cuts_short_records_a_command_that_repeats_it() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&format!("train {} --generations 100000 --time 300ms --out a.toml", METHODS[6]))
        .text();
    assert!(sandbox.make_again("a.toml").contains("--decay 100000"));
}

#[test]
fn a_stop_at_any_moment_loses_no_milestone() {
    let (sandbox, arena) = (Sandbox::new(), &mut Arena::new(None).unwrap());
    let training = Training::new(Method::Ga).with_rules(Rules::classic(5).unwrap());
    let training = training.with_population(4).with_generations(5).resuming(sandbox.path("run"));
    // Each attempt is stopped a little later than the one before.
    for polls in 0.. {
        let count = Arc::new(AtomicU64::new(0));
        let run = training
            .start()
            .unwrap()
            .stop_when(move || count.fetch_add(1, Ordering::Relaxed) >= polls);
        if run.finish(arena, |_| ControlFlow::Continue(())).is_ok() {
            break;
        }
    }
    let checkpoint = contents(&sandbox, "run/checkpoint.json");
    let generations = list(&checkpoint["milestones"]).iter().map(|one| number(&one["generation"]));
    assert_eq!(generations.collect::<Vec<_>>(), [0.0, 1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn value_goes_on_from_a_network_unless_told_not_to() {
    let sandbox = Sandbox::new();
    let train = "train value --from mini10 --inputs 1 --generations 1 --boards 20000 --games 2 --max-pieces 2000";
    let fitness = |flags: &str| {
        let ran = sandbox.run(&format!("{train} {flags} --out a.toml --json"));
        assert_eq!(ran.stderr.contains("only the weights"), !flags.is_empty(), "{ran:?}");
        sandbox.make_again("a.toml");
        (number(&ran.json()["mean"]), table(&sandbox, "a.toml")["network"]["width"].clone())
    };
    let ((continued, own_width), (fresh, usual_width)) = (fitness(""), fitness("--fresh-network"));
    assert_eq!((own_width, usual_width), (48.into(), 64.into()));
    // Two games of 2,000 pieces that are not lost clear nearly 1,600 lines.
    assert!(continued > 1500.0 && fresh < 500.0, "{continued} and {fresh}");
}
