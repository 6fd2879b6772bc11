//! The beam search, against expectimax and against a naive beam search.

use std::collections::HashSet;

use lanefall_engine::unstable::learned::{Kind, open};
use lanefall_engine::unstable::versus::{
    Budget, Memory, Term, chain, foresee, measure_terms, with_bag, with_chain,
};
use lanefall_engine::unstable::{advance, game_at};
use lanefall_engine::{
    Agent, Board, Feature, Game, GameId, Lookahead, Piece, PieceSet, Placement, Position, RuleSet,
    Rules, Search, Weights,
};
use proptest::prelude::*;

use crate::arbitrary;

const GUIDELINE: Rules = Rules::new(RuleSet::Guideline);

fn beam(depth: u8, width: u8) -> Search {
    Search::to_depth(depth)
        .unwrap()
        .with_lookahead(Lookahead::Queue)
        .with_beam(width.try_into().ok())
}

/// A position with a piece in hold, a preview, and no piece after that which is certain.
fn position(rules: Rules, board: &Board, pieces: &[Piece]) -> Position {
    let position = Position::new(rules, board, pieces[0]).unwrap().with_held(Some(pieces[1]));
    with_bag(position.with_preview(pieces[2..].iter().copied()), None)
}

/// The best value of the last ply, without its combo, from a search that plays and sorts every child. It gives up, and returns
/// `None`, if a tie or a long run of equal states decides which are kept.
fn naive(root: Position, weights: &[i16], plies: usize, width: usize) -> Option<i64> {
    let sum = |position: &Position, placement: Placement, terms: usize| {
        let values = measure_terms(position, placement).into_iter().zip(weights).take(terms);
        values.map(|(value, &weight)| i64::from(value) * i64::from(weight)).sum::<i64>()
    };
    let (mut beam, mut best) = (vec![(root, 0)], None);
    for _ in 0..plies {
        let mut children = Vec::new();
        for &(position, reward) in &beam {
            for placement in position.placements() {
                let value = reward + sum(&position, placement, Term::ALL.len());
                children.push((
                    value,
                    position,
                    placement,
                    reward + sum(&position, placement, Term::BackToBack as usize),
                ));
            }
        }
        children.sort_by_key(|child| -child.0);
        best = None;
        let (mut seen, mut least) = (HashSet::new(), None);
        beam.clear();
        for (nth, &(value, position, placement, reward)) in children.iter().enumerate() {
            let mut game = game_at(position);
            advance(&mut game, Some(placement));
            let after = game.position();
            if !seen.insert((after.board(), after.held(), chain(after))) {
                continue;
            }
            if beam.len() == width {
                (least != Some(value)).then_some(())?;
                break;
            }
            (nth < 2 * width).then_some(())?;
            let pieces: Vec<_> =
                [after.piece()].into_iter().chain(position.preview().skip(1)).collect();
            let next = Position::new(GUIDELINE, &after.board(), pieces[0]).unwrap();
            let next = next.with_held(after.held()).with_preview(pieces[1..].iter().copied());
            let (combo, back_to_back) = chain(after);
            beam.push((with_chain(with_bag(next, None), combo, back_to_back), reward));
            least = Some(value);
            let promise = i64::from(combo.min(6)) * i64::from(weights[Term::Combo as usize]);
            best = best.max(Some(value - promise));
        }
    }
    best
}

fn bytes(weights: &[i16]) -> Vec<u8> {
    weights.iter().flat_map(|weight| weight.to_le_bytes()).collect()
}

fn term_weights() -> impl Strategy<Value = Vec<i16>> {
    prop::collection::vec(any::<i16>(), Term::ALL.len())
}

proptest! {
    #![proptest_config(arbitrary::config(30))]

    #[test]
    fn it_keeps_the_states_that_a_naive_search_keeps(
        grid in arbitrary::grid(8),
        pieces in prop::collection::vec(arbitrary::piece(), 3..=6),
        weights in term_weights(),
        (depth, width) in (2..=6u8, 1..12u8),
    ) {
        let root = position(GUIDELINE, &grid.settled().board(), &pieces);
        let expected = naive(root, &weights, usize::from(depth).min(pieces.len() - 1), width.into());
        prop_assume!(expected.is_some());
        let bytes = bytes(&weights);
        let agent = Agent::new(open(Kind::Versus, &bytes).unwrap()).with_search(beam(depth, width));
        let best = agent.rank(&root).next().unwrap();
        prop_assert_eq!(Some(best.value as i64), expected);
        prop_assert_eq!(agent.choose(&root), Some(best.placement));
    }

    /// With every piece known and nothing cut, the two searches try the same lines of play.
    #[test]
    fn a_beam_that_holds_every_state_finds_what_expectimax_does(
        grid in arbitrary::grid(12),
        pieces in prop::collection::vec(arbitrary::piece(), 4),
        (weights, mut terms) in (arbitrary::weights(), term_weights()),
        set in prop::sample::select(&[RuleSet::Classic, RuleSet::Guideline][..]),
    ) {
        let root = position(Rules::new(set), &grid.settled().board(), &pieces);
        // Expectimax counts the last combo.
        terms[Term::Combo as usize] = 0;
        let (weights, terms) = (Weights::new(&weights).unwrap(), bytes(&terms));
        for evaluator in [weights.evaluator(), open(Kind::Versus, &terms).unwrap()] {
            let agent = Agent::new(evaluator);
            let best = |search| agent.with_search(search).rank(&root).next().unwrap();
            prop_assert_eq!(best(beam(2, 255)).value, best(Search::to_depth(2).unwrap()).value);
        }
    }
}

fn foreseen(
    agent: &Agent<'_>,
    root: &Position,
    budget: Budget,
    stop: &dyn Fn() -> bool,
) -> Option<Placement> {
    let (states, words) =
        (&mut vec![Default::default(); budget.width], &mut vec![Default::default(); budget.width]);
    let ends = &mut vec![Default::default(); budget.width];
    foresee(agent, root, budget, Memory { states, words, ends }, stop).next()
}

/// With no line cut, and each piece of the bag in as many futures, the least regret is the highest mean value.
#[test]
fn a_search_past_the_queue_agrees_with_expectimax_and_can_be_stopped() {
    use Piece::*;

    let weights =
        [(Feature::Holes, -7.0), (Feature::Bumpiness, -1.37), (Feature::LandingHeight, -0.513)];
    let weights = Weights::new(&weights).unwrap();
    let agent = Agent::new(weights.evaluator());
    let (queue, expectimax) =
        (agent.with_search(beam(6, 1)), agent.with_search(Search::to_depth(2).unwrap()));
    let budget = Budget { width: 2000, futures: 2, plies: 1, future_width: 2000 };
    let (mut game, mut changes) = (Game::new(Rules::default(), GameId::new(5, 0)), 0);
    // The current piece is neither S nor O. Two equal pieces reach one board in either order, and a beam keeps only one.
    for piece in [I, J, L, T, Z].repeat(12) {
        let root = Position::new(GUIDELINE.with_hold(false), &game.position().board(), piece);
        let root = with_bag(root.unwrap(), PieceSet::new([S, O]));
        let chosen = foreseen(&queue, &root, budget, &|| false).unwrap();
        let ranked = Vec::from_iter(expectimax.rank(&root));
        assert_eq!(
            ranked.iter().find(|one| one.placement == chosen).unwrap().value,
            ranked[0].value
        );
        assert_eq!(foreseen(&queue, &root, budget, &|| true), None);
        changes += u32::from(Some(chosen) != agent.choose(&root));
        game.step(&agent).unwrap();
    }
    assert!(changes >= 10, "{changes}");
}

/// The evaluator would stand the I in the middle of the only gap, where it leaves no room for a later piece but another I.
#[test]
fn a_move_that_loses_in_a_future_is_not_chosen() {
    let weights = Weights::new(&[(Feature::Bumpiness, 1.0)]).unwrap();
    let agent = Agent::new(weights.evaluator()).with_search(beam(6, 1));
    let board = Board::from_picture(["#...######"; 4]).unwrap();
    let root = Position::new(Rules::classic(4).unwrap(), &board, Piece::I).unwrap();
    let column = |futures| {
        let budget = Budget { width: 3, futures, plies: 1, future_width: 3 };
        foreseen(&agent, &root, budget, &|| false).unwrap().cells()[0][0]
    };
    assert_eq!(column(0), 2);
    assert_ne!(column(7), 2);
}

#[test]
fn a_wide_beam_in_the_callers_memory_is_exact_and_can_be_stopped() {
    use Piece::*;

    let weights =
        Weights::new(&[(Feature::Holes, -7.0), (Feature::Bumpiness, -1.3), (Feature::Lines, 2.0)])
            .unwrap();
    let board = Board::from_picture(["#.........", "##..#...##", "###.##.###"]).unwrap();
    let root = position(GUIDELINE, &board, &[S, Z, O, I]);
    let agent = Agent::new(weights.evaluator()).with_search(Search::to_depth(3).unwrap());
    let budget = Budget { width: 2000, futures: 0, plies: 0, future_width: 0 };
    let search = |stop| foreseen(&agent, &root, budget, &|| stop);
    assert_eq!([search(true), search(false)], [None, agent.choose(&root)]);
}

#[test]
fn an_empty_hold_costs_one_ply_and_the_last_piece_of_a_bag_adds_one() {
    use Piece::*;

    // Only an I at the very end of the queue can clear these rows, once the other pieces are on top.
    let weights =
        Weights::new(&[(Feature::Tetris, 1000.0), (Feature::Holes, -1.0), (Feature::Burns, -1.0)])
            .unwrap();
    let agent = Agent::new(weights.evaluator()).with_search(beam(6, 20));
    let board = Board::from_picture(["#########."; 4]).unwrap();
    let finds_the_tetris = |rules, preview: &[Piece]| {
        let root = Position::new(rules, &board, O).unwrap().with_preview(preview.iter().copied());
        agent.rank(&root).next().unwrap().value > 10_000.0
    };
    assert!(finds_the_tetris(GUIDELINE, &[T, S, I]));
    assert!(!finds_the_tetris(GUIDELINE, &[T, S, Z, J]));
    assert!(finds_the_tetris(GUIDELINE, &[T, S, Z, J, L]));
    assert!(!finds_the_tetris(GUIDELINE.with_hold(false), &[T, S, Z, J, L]));
}

#[test]
fn a_position_that_is_lost_within_the_queue_still_gets_a_move() {
    let weights = Weights::new(&[(Feature::Holes, -1.0)]).unwrap();
    let agent = Agent::new(weights.evaluator()).with_search(beam(6, 20));
    let board =
        Board::from_picture(["..#.#.#.#."; 2].into_iter().chain(["#.#.#.#.#."; 2])).unwrap();
    let root = position(Rules::classic(4).unwrap(), &board, &[Piece::O; 5]);
    assert_eq!(agent.rank(&root).map(|ranked| ranked.risk).collect::<Vec<_>>(), [1.0]);
}

/// Holding the I for some moves leads to the same board, with a combo at the end of the queue.
#[test]
fn a_weight_on_the_combo_does_not_put_off_a_clear() {
    use Piece::*;

    let mut weights = [0; Term::ALL.len()];
    for (term, weight) in [(Term::Attack, 900), (Term::Holes, -900), (Term::Combo, 100)] {
        weights[term as usize] = weight;
    }
    let bytes = bytes(&weights);
    let agent = Agent::new(open(Kind::Versus, &bytes).unwrap()).with_search(beam(2, 255));
    let root = position(GUIDELINE, &Board::from_picture(["#########."; 6]).unwrap(), &[I, O, O]);
    assert_eq!(root.after(agent.choose(&root).unwrap()).unwrap().0.lines(), 4);
}
