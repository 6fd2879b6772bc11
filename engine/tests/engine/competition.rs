//! The rules of NES competition, against a search of every input on every frame.

use std::collections::{BTreeMap, BTreeSet};

use lanefall_engine::unstable::{Buttons, Input, PlaySettings, plan, probabilities};
use lanefall_engine::{
    Agent, Board, Feature, Piece, Placement, Position, RuleSet, Rules, RulesError, Search, Weights,
};
use proptest::prelude::*;
use proptest::sample::select;

use crate::arbitrary;
use crate::movegen::{caves, check_paths, replay};
use crate::nes_frames::{Fall, SPAWN};
use crate::oracle::{Cells, Grid};

fn rules(hz: u8) -> Rules {
    Rules::new(RuleSet::Nes).with_tap_hz(hz).unwrap().with_double_killscreen().unwrap()
}

fn weights() -> Weights {
    let weights =
        [(Feature::Holes, -4.0), (Feature::Bumpiness, -1.0), (Feature::LandingHeight, -1.0)];
    Weights::new(&weights).unwrap()
}

fn agent(weights: &Weights) -> Agent<'_> {
    Agent::new(weights.evaluator()).with_search(Search::to_depth(2).unwrap())
}

fn low_stacks() -> impl Strategy<Value = Grid> {
    prop_oneof![arbitrary::grid(6), arbitrary::grid(12)]
}

proptest! {
    #![proptest_config(arbitrary::config(120))]

    #[test]
    fn the_reach_is_the_oracles_at_every_speed(
        grid in prop_oneof![caves(), low_stacks()],
        piece in arbitrary::piece(),
        level in select(&[18, 19, 38, 39, 39, 39, 48][..]),
        hz in select(&[10, 12, 15, 20, 30][..]),
    ) {
        let position = Position::new(rules(hz), &grid.board(), piece).unwrap().with_level(level);
        let reached: BTreeSet<_> = position.placements().map(Placement::cells).collect();
        prop_assert_eq!(reached, Fall { grid: &grid, piece, level, hz }.reach(SPAWN, 0));
        check_paths(position);
    }
}

proptest! {
    #![proptest_config(arbitrary::config(40))]

    /// The same first inputs lead to the agent's move whatever comes next, so it cannot have used the next
    /// piece early. And no other inputs before the reaction would have done better.
    #[test]
    fn an_agent_that_must_react_makes_the_best_plan_that_can_be_played(
        grid in low_stacks(),
        piece in arbitrary::piece(),
        (level, frames) in select(&[(18, 21), (18, 37), (19, 18), (19, 21), (29, 1), (29, 8), (29, 21), (39, 3)][..]),
        hz in select(&[12, 20, 30][..]),
    ) {
        let (weights, board) = (weights(), grid.board());
        let at = |rules| Position::new(rules, &board, piece).unwrap().with_level(level);
        let (instant, slow) = (at(rules(hz)), at(rules(hz).with_reaction_frames(frames).unwrap()));
        let values = Piece::ALL.map(|next| -> BTreeMap<Cells, f64> {
            let ranked = agent(&weights).rank(&instant.with_preview([next]));
            ranked.map(|one| (one.placement.cells(), one.value)).collect()
        });
        let mean = |of: [f64; 7]| of.iter().zip(probabilities(&instant)).map(|(value, p)| value * p).sum::<f64>();

        let fall = Fall { grid: &grid, piece, level, hz };
        let (falling, locked) = fall.explore(SPAWN, 0..frames.into());
        let choices = falling.into_iter().map(|one| fall.reach(one, frames.into()));
        let choices = choices.chain(locked.into_iter().map(|cells| BTreeSet::from([cells])));
        let worth = |choice: BTreeSet<Cells>| {
            mean(values.each_ref().map(|value| choice.iter().map(|cells| value[cells]).fold(f64::MIN, f64::max)))
        };
        let best = choices.map(worth).fold(f64::MIN, f64::max);

        let plan = plan(&agent(&weights), &slow).unwrap();
        let first = plan.first_inputs(&slow).unwrap();
        prop_assert!(first.iter().all(|input| input.tick < frames.into()));
        let played = mean(Piece::ALL.map(|next| {
            let chosen = agent(&weights).choose(&slow.with_preview([next])).unwrap();
            let (planned, later) = plan.adjustment(&slow, next).unwrap();
            assert!(later.iter().all(|input| input.tick >= frames.into()));
            let all: Vec<&Input> = first.iter().chain(&later).collect();
            let press = |tick| all.iter().find(|one| one.tick == tick).map_or(Buttons::NONE, |one| one.buttons);
            assert_eq!((planned, replay(slow, press)), (chosen, Some(chosen)), "{all:?}");
            values[next as usize][&chosen.cells()]
        }));
        prop_assert!((played - best).abs() < 0.01, "{played} is not {best}");
    }
}

/// Each tap takes two frames, in which the piece falls four rows. So the fifth tap, which takes an upright I to
/// the left wall, comes when its lowest cell is in row 2, and the fourth, to the right wall, in row 6.
#[test]
fn at_30_hz_on_the_double_killscreen_the_walls_are_in_reach_over_two_and_six_rows() {
    for (wall, most) in [(0, 2), (9, 6)] {
        for height in [most, most + 1] {
            let board = Board::from_rows(&vec![1 << wall; height]).unwrap();
            let reaches = |rules| {
                let position = Position::new(rules, &board, Piece::I).unwrap().with_level(39);
                position.placements().any(|one| one.rotation() == 1 && one.column() == wall)
            };
            assert_eq!(reaches(rules(30)), height == most);
            assert!(reaches(Rules::new(RuleSet::Nes).with_tap_hz(30).unwrap()));
        }
    }
}

#[test]
fn both_rules_are_stored_and_a_reaction_needs_one_next_piece() {
    let slow = rules(20).with_reaction_frames(21).unwrap();
    let settings = PlaySettings { rules: slow, search: Search::GREEDY };
    assert_eq!(settings.to_bytes()[12..], [21, 1, 0, 0]);
    assert_eq!(PlaySettings::from_bytes(settings.to_bytes()), Ok(settings));

    assert_eq!(slow.with_preview(2), Err(RulesError::Reaction));
    assert_eq!(rules(20).with_hold(true).with_reaction_frames(1), Err(RulesError::Reaction));
    assert_eq!(slow.with_hold(true).reaction_frames(), 0);
}
