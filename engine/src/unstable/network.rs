//! What it takes to store and to train a value network.

pub use crate::columns::Columns;
use crate::kernel::Sight;
use crate::lanes::MAX_LANES;
pub use crate::network::inputs::{INPUTS, table_sizes};
pub use crate::network::{BLOCK, Header, OUTPUT_SHIFT};
use crate::{Agent, Evaluator, ImageError, Piece, network};

/// Checks and borrows what [`Header::write`] wrote.
pub fn open(bytes: &[u8]) -> Result<Evaluator<'_>, ImageError> {
    let evaluator = network::read(bytes)?;
    evaluator.network.map_or(Ok(()), |network| network.check_sums())?;
    Ok(evaluator)
}

/// [`open`] without the check that reads every byte, for bytes that have passed it before.
pub fn reopen(bytes: &[u8]) -> Result<Evaluator<'_>, ImageError> {
    network::read(bytes)
}

/// A network's two best placements of a piece, each as its value and the board that it leaves.
pub type BestTwo = [Option<(i32, Columns)>; 2];

/// The two best placements of `piece` on each of at most 16 boards of `height` rows.
pub fn best_two(
    agent: &Agent<'_>,
    boards: &[Columns],
    height: u8,
    piece: Piece,
) -> [BestTwo; MAX_LANES] {
    let seats: heapless::Vec<_, MAX_LANES> =
        boards.iter().map(|board| (board, &agent.evaluator)).collect();
    let mut best: [BestTwo; _] = [[None; 2]; _];
    network::judge(agent.backend, &seats, height, piece, true, &mut |candidate| {
        let [first, second] = &mut best[candidate.seat];
        let beats = |rival: &Option<(i32, _)>| rival.is_none_or(|rival| candidate.value > rival.0);
        if beats(first) {
            *second = first.replace((candidate.value, candidate.after));
        } else if beats(second) {
            *second = Some((candidate.value, candidate.after));
        }
    });
    best
}

/// The rows that the inputs of the agent's network pick for each of 1 to 16 boards, which must be
/// no higher than it. Gives `None` if the agent has no network.
pub fn rows(agent: &Agent<'_>, boards: &[Columns]) -> Option<[[u16; INPUTS]; MAX_LANES]> {
    let network = agent.evaluator.network.as_ref()?;
    let sights: heapless::Vec<_, MAX_LANES> =
        boards.iter().map(|&columns| Sight { columns, network }).collect();
    let picks = agent.backend.network_rows(&sights);
    Some(core::array::from_fn(|lane| core::array::from_fn(|input| picks[input][lane])))
}
