//! What it takes to store and to train a value network.

pub use crate::columns::Columns;
use crate::evaluator::MAX_BRANCHES;
use crate::kernel::{Query, is_fatal};
use crate::lanes::MAX_LANES;
pub use crate::network::inputs::{INPUTS, table_sizes};
pub use crate::network::{BLOCK, Header, OUTPUT_SHIFT};
use crate::{Agent, Piece, Position, RuleSet, Rules};

/// A network's two best placements of a piece, each as its value and the board that it leaves.
pub type BestTwo = [Option<(i32, Columns)>; 2];

/// The two best placements of `piece` on each of at most 16 boards, with nothing else in sight.
/// Those that leave a stack above the network's height count as losing.
pub fn best_two(
    agent: &Agent<'_>,
    boards: &[Columns],
    rules: Rules,
    piece: Piece,
) -> [BestTwo; MAX_LANES] {
    let height = agent.evaluator.network().map_or(rules.height(), |network| network.header.height);
    let mut best: [BestTwo; _] = [[None; 2]; _];
    if rules.set() == RuleSet::Classic {
        let query = |columns| Query { columns, evaluator: &agent.evaluator };
        let queries: heapless::Vec<_, MAX_LANES> = boards.iter().map(query).collect();
        let values = agent.backend.values_each(&queries, height, piece);
        for ((best, board), values) in best.iter_mut().zip(boards).zip(&values) {
            let mut drops = [None; 2];
            for (index, &value) in values[..piece.drop_count()].iter().enumerate() {
                offer(&mut drops, value, || (!is_fatal(value)).then_some(index));
            }
            *best = drops.map(|drop| {
                drop.map(|(value, index)| {
                    let mut after = *board;
                    after.lock(board.drop(piece, index));
                    (value, after)
                })
            });
        }
        return best;
    }
    for (best, &board) in best.iter_mut().zip(boards) {
        let position = Position::on(board, rules, piece);
        let mut branches = heapless::Vec::<_, MAX_BRANCHES>::new();
        agent.evaluator.judge(agent.backend, &position, &mut branches);
        for branch in branches {
            let after =
                || Some(position.lock(branch.placement).1).filter(|after| after.stack() <= height);
            offer(best, branch.value as i32, after);
        }
    }
    best
}

#[inline]
fn offer<T>(
    [first, second]: &mut [Option<(i32, T)>; 2],
    value: i32,
    after: impl FnOnce() -> Option<T>,
) {
    let beats = |rival: &Option<(i32, _)>| rival.as_ref().is_none_or(|rival| value > rival.0);
    if beats(second)
        && let Some(after) = after()
    {
        *second = if beats(first) { first.replace((value, after)) } else { Some((value, after)) };
    }
}

/// The rows that the inputs of the agent's network pick for each of 1 to 16 boards, which must be
/// no higher than it. Gives `None` if the agent has no network.
pub fn picks(agent: &Agent<'_>, boards: &[Columns]) -> Option<[[u16; INPUTS]; MAX_LANES]> {
    let picks = agent.backend.network_picks(boards, agent.evaluator.network()?.header.height);
    Some(core::array::from_fn(|lane| core::array::from_fn(|input| picks[input][lane])))
}
