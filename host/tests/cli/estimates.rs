//! The library's estimate of lines per death, against whole games on low boards.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use lanefall::engine::{Backend, Feature, Piece, PieceSet, RuleSet, Rules, Search};
use lanefall::{AgentFile, Arena, Danger, Doubt, Estimate, Estimation, Estimator, Games, Summary};

fn built_in(name: &str) -> AgentFile {
    AgentFile::built_in(name).unwrap()
}

fn classic(height: u8) -> Rules {
    Rules::classic(height).unwrap()
}

fn splitting(rules: Rules, seed: u64) -> Estimation {
    Estimation::new(rules, seed).with_estimator(Estimator::Splitting)
}

fn estimate(file: &AgentFile, request: &Estimation) -> Estimate {
    Arena::new(None).unwrap().estimate(std::slice::from_ref(file), request).unwrap().remove(0)
}

/// An agent that loses soon even on 20 rows.
fn careless() -> AgentFile {
    AgentFile::new(&[(Feature::LandingHeight, -1.0), (Feature::Holes, -0.7)]).unwrap()
}

#[test]
fn splitting_agrees_with_whole_games() {
    let some = PieceSet::new([Piece::S, Piece::Z, Piece::T, Piece::O]).unwrap();
    let looking = built_in("kothur").with_search(Search::to_depth(2).unwrap());
    let with_queue = classic(4).with_preview(1).unwrap().with_hold(true);
    let cases = [
        (built_in("dt10"), classic(7), Danger::Shape),
        (built_in("dt10"), classic(7), Danger::Height),
        (built_in("mini10"), classic(5), Danger::Shape),
        (built_in("dt10"), classic(5).with_hold(true), Danger::Shape),
        (built_in("dt10"), classic(8).with_piece_set(some), Danger::Shape),
        (careless(), Rules::new(RuleSet::Marathon).with_preview(6).unwrap(), Danger::Shape),
        (looking, with_queue, Danger::Shape),
    ];
    for (nth, (file, rules, danger)) in cases.into_iter().enumerate() {
        let games = Games::new(rules, 1, 1000);
        let whole = Summary::of(&Arena::new(None).unwrap().play(&file.agent(), &games));
        let split = estimate(&file, &splitting(rules, 0).with_danger(danger));
        let overlap = Some(split.ci95.0) < whole.ci95.1 && Some(whole.ci95.0) < split.ci95.1;
        assert!(overlap && split.precision().unwrap() <= 0.1, "{nth}: {split:?}, {whole:?}");
    }
}

#[test]
fn the_result_depends_on_the_seed_and_not_on_the_work() {
    let files = [built_in("dt10"), built_in("bcts")];
    let run = |threads, backend, seed| {
        let request = splitting(classic(6), seed).with_backend(backend);
        Arena::new(NonZeroUsize::new(threads)).unwrap().estimate(&files, &request).unwrap()
    };
    let alone = run(1, Backend::detect(), 0);
    assert_eq!(alone, run(5, Backend::SCALAR, 0));
    assert_eq!(alone[1], estimate(&files[1], &splitting(classic(6), 0)));
    assert_ne!(alone, run(1, Backend::detect(), 1));
}

#[test]
fn a_weak_agent_gets_whole_games_and_a_strong_one_splitting() {
    let by_default = |height| estimate(&built_in("dt20"), &Estimation::new(classic(height), 0));
    let (weak, strong) = (by_default(6), by_default(13));
    assert_eq!((weak.estimator, strong.estimator), (Estimator::Games, Estimator::Splitting));
    assert!(weak.outcomes.len() > 300 && weak.outcomes.iter().all(|game| game.died));
    assert!(weak.precision().unwrap() <= 0.1 && strong.precision().unwrap() <= 0.1);
}

#[test]
fn a_precision_out_of_reach_ends_with_the_time_or_the_caller() {
    let (files, mut arena) = ([built_in("dt10")], Arena::new(None).unwrap());
    let request = splitting(classic(6), 0).with_precision(1e-9);
    let late = arena.estimate(&files, &request.clone().with_time(Duration::ZERO)).unwrap();
    assert_eq!((late[0].doubt, late[0].ci95), (Some(Doubt::TooShort), (0.0, None)));

    let stopped = arena.estimate_with_progress(&files, &request, |_, so_far| {
        so_far[0].lines_per_death.map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
    });
    assert!(stopped.unwrap()[0].precision().is_some());
}

#[test]
fn rules_without_a_steady_risk_are_refused_or_get_whole_games() {
    let (file, mut arena) = (careless(), Arena::new(None).unwrap());
    let one_piece = classic(8).with_piece_set(PieceSet::new([Piece::S]).unwrap());
    for (rules, reason, games) in
        [(Rules::new(RuleSet::Nes), "level", 100), (one_piece, "fixed", 1)]
    {
        let refusal = arena.estimate(std::slice::from_ref(&file), &splitting(rules, 0));
        assert!(refusal.unwrap_err().to_string().contains(reason));
        assert_eq!(estimate(&file, &Estimation::new(rules, 0)).outcomes.len(), games);
    }
}
