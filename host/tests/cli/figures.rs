//! No figure is offered where it would mislead.

use lanefall::engine::{Caps, RuleSet, Rules};
use lanefall::{AgentFile, Arena, Difference, Games, Summary};
use serde_json::json;

use crate::support::{Sandbox, list, number, run};

#[test]
fn capped_nes_games_give_no_lines_per_death() {
    let games = "--rules nes --depth 1 --max-lines 230 --games 20";
    let report = run(&format!("eval nes {games} --json")).json();
    assert!(report["deaths"] != 0 && report["capped"] != 0, "{report}");
    assert_eq!((&report["lines_per_death"], &report["ci95"]), (&json!(null), &json!([0.0, null])));
    assert!(!run(&format!("eval nes {games}")).text().contains("per death"));

    let report = run(&format!("compare nes dt20 {games} --json")).json();
    let difference = &report["differences"][0];
    assert!(difference["ratio"].is_null() && difference["ratio_ci95"].is_null(), "{report}");
    assert!(number(&difference["score_ci95"][1]) < 0.0, "{report}");
    assert!(!run(&format!("compare nes dt20 {games}")).text().contains("at least"));

    // With no capped game, the figure is simply the mean.
    let report = run("eval nes --depth 1 --level 29 --games 10 --json").json();
    assert_eq!(report["lines_per_death"], report["mean_lines"]);
}

#[test]
fn training_under_nes_records_no_lines_per_death() {
    let sandbox = Sandbox::new();
    let train =
        "train --from dt20 --rules nes --objective lines --max-lines 5 --population 3 --games 2";
    let ran = sandbox.run(&format!("{train} --generations 1 --run-dir run --out a.toml"));
    ran.warned(&["not the length of a game", "Mean lines"]);
    assert!(!sandbox.read("a.toml").contains("lines_per_death"));
    sandbox.run("report run --games 2 --out r.html").text();
    assert!(sandbox.read("r.html").contains("<td>unknown</td>"));
}

#[test]
fn games_that_time_cut_short_give_no_difference() {
    let report = run("compare dt20 mini --time 200ms --json").json();
    let difference = &report["differences"][0];
    assert!(difference["mean_lines"].is_null() && difference["ci95"].is_null(), "{difference}");
}

#[test]
fn an_agent_that_cleared_no_line_may_still_clear_some() {
    let sandbox = Sandbox::new();
    sandbox.write("tower.toml", "[weights]\nholes = 1");
    let report = sandbox.run("eval tower.toml --rules nes --level 29 --games 100 --json").json();
    assert_eq!(report["lines"], 0);
    // This is the rule of three, which for a two-sided interval is one of 3.7.
    assert!((number(&report["ci95"][1]) - 0.0376).abs() < 1e-3, "{}", report["ci95"]);
}

#[test]
fn fixed_pieces_make_one_game_which_has_no_interval() {
    for rules in
        ["--pieces TIOSZJLSZSZ --height 8", "--rules nes --level 29 --cycle", "--piece-set S"]
    {
        let ran = run(&format!("eval dt20 {rules} --json"));
        assert_eq!(ran.stderr, "");
        let report = ran.json();
        assert_eq!((&report["games"], list(&report["results"]).len()), (&json!(1), 1), "{rules}");
        assert_eq!([&report["ci95"], &report["score_ci95"]], [&json!([0.0, null]), &json!(null)]);

        let sandbox = Sandbox::new();
        let train = format!("train {rules} --population 4 --generations 1 --out a.toml");
        let trained = sandbox.run(&train).stderr;
        assert!(sandbox.read("a.toml").contains("measured_games = 1\n"));
        sandbox.run("report a.toml --out r.html").text();
        assert!(sandbox.read("r.html").contains("<td>1 game, "));
        for text in [
            run(&format!("eval dt20 {rules}")).text(),
            run(&format!("compare dt20 bcts {rules}")).text(),
            trained,
            sandbox.read("a.toml"),
            sandbox.read("r.html"),
        ] {
            assert!(!text.contains("95%") && !text.contains("ci95"), "{rules}: {text}");
        }
    }
}

#[test]
fn the_library_counts_repeats_of_one_game_once() {
    let games = Games::new(Rules::new(RuleSet::Nes).with_cycle().unwrap(), 0, 5)
        .with_caps(Caps::NONE.with_pieces(50));
    let files = ["dt20", "kothur"].map(|name| AgentFile::built_in(name).unwrap());
    let outcomes =
        Arena::new(None).unwrap().play_many(&files.each_ref().map(AgentFile::agent), &games);
    let summary = Summary::of_games(&games, &outcomes[0]);
    assert_eq!((summary.games, summary.score_ci95), (1, None));
    assert_eq!(Difference::of_games(&games, &outcomes[0], &outcomes[1]).score_ci95, None);
}

#[test]
fn a_report_gives_the_attack_of_an_agent_that_was_trained_for_it() {
    let sandbox = Sandbox::new();
    let small = "--depth 1 --population 4 --games 2 --generations 1 --max-pieces 40";
    sandbox
        .run(&format!("train --objective attack --from versus-terms {small} --out a.toml"))
        .text();
    sandbox.run("report a.toml --games 8 --out r.html").text();
    let page = sandbox.read("r.html");
    assert!(page.contains("<th>mean attack</th>") && !page.contains("mean score"));
    // The score of 40 pieces is in the thousands, and their attack is some rows.
    let figure = page.split("capped</td><td>").nth(1).unwrap().split([' ', '<']).next().unwrap();
    assert!((0.1..60.0).contains(&figure.parse::<f64>().unwrap()), "{figure}");
}

#[test]
fn a_report_of_too_many_runs_names_its_limit() {
    run(&format!("report {} --out r.html", "dt20 ".repeat(21))).refused(&["at most 20", "21"]);
}
