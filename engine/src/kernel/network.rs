//! One board in each lane, shown to a network.

use super::afterstates::{Afterstates, field};
use crate::columns::Columns;
use crate::feature::Field;
use crate::lanes::{BoardLanes, Isa, Lanes, MAX_LANES};
use crate::network::Network;
use crate::network::inputs::{self, BOARD_HEIGHT, Picks};

/// The rows that each board's inputs pick. No stack may be above the `heights` of the networks.
#[inline(always)]
pub(super) fn picks<L: Lanes>(boards: Field<L>, heights: L) -> Picks {
    let picked = inputs::pick(&Afterstates::of_boards(boards, BOARD_HEIGHT), heights);
    let mut picks: Picks = [[0; _]; _];
    for (picks, picked) in picks.iter_mut().zip(&picked) {
        for (lane, pick) in picks[..L::LANES].iter_mut().enumerate() {
            *pick = picked.get(lane) as u16;
        }
    }
    picks
}

/// [`picks`] for from 1 to `L::LANES` boards, and a network of some height.
#[inline(always)]
pub(crate) fn picks_of<L: BoardLanes>(isa: L::Isa, boards: &[Columns], height: u8) -> Picks {
    isa.enter(
        #[inline(always)]
        || {
            let cells = L::transpose(isa, |lane| &boards[lane.min(boards.len() - 1)].0);
            picks(field(&cells), L::splat(isa, height.into()))
        },
    )
}

/// The value of each of from 1 to `L::LANES` boards, none higher than the network.
#[inline(always)]
pub(crate) fn values<L: BoardLanes>(
    isa: L::Isa,
    boards: &[Columns],
    network: &Network<'_>,
) -> [i32; MAX_LANES] {
    let picks = picks_of::<L>(isa, boards, network.header.height);
    isa.enter(
        #[inline(always)]
        || {
            let mut values = [0; _];
            for (lane, value) in values[..boards.len()].iter_mut().enumerate() {
                *value = network.value::<L>(&picks, lane);
            }
            values
        },
    )
}
