//! What it takes to store and to train a value network.

pub use crate::columns::Columns;
use crate::evaluator::MAX_BRANCHES;
use crate::kernel::Sight;
use crate::lanes::MAX_LANES;
pub use crate::network::inputs::{INPUTS, table_sizes};
pub use crate::network::{BLOCK, Header, OUTPUT_SHIFT};
use crate::{Agent, Piece, Position, RuleSet, Rules, network};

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
        let seats: heapless::Vec<_, MAX_LANES> =
            boards.iter().map(|board| (board, &agent.evaluator)).collect();
        network::judge(agent.backend, &seats, height, piece, true, &mut |candidate| {
            offer(&mut best[candidate.seat], candidate.value, || Some(candidate.after));
        });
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
fn offer([first, second]: &mut BestTwo, value: i32, after: impl FnOnce() -> Option<Columns>) {
    let beats = |rival: &Option<(i32, _)>| rival.is_none_or(|rival| value > rival.0);
    if beats(second)
        && let Some(after) = after()
    {
        *second = if beats(first) { first.replace((value, after)) } else { Some((value, after)) };
    }
}

/// The rows that the inputs of the agent's network pick for each of 1 to 16 boards, which must be
/// no higher than it. Gives `None` if the agent has no network.
pub fn rows(agent: &Agent<'_>, boards: &[Columns]) -> Option<[[u16; INPUTS]; MAX_LANES]> {
    let network = agent.evaluator.network()?;
    let sights: heapless::Vec<_, MAX_LANES> =
        boards.iter().map(|&columns| Sight { columns, network }).collect();
    let picks = agent.backend.network_rows(&sights);
    Some(core::array::from_fn(|lane| core::array::from_fn(|input| picks[input][lane])))
}
