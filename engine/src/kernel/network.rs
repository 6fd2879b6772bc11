//! One board in each lane, shown to a network.

use super::afterstates::{Afterstates, field};
use crate::columns::Columns;
use crate::lanes::{BoardLanes, Isa, MAX_LANES};
use crate::network::Network;
use crate::network::inputs::{self, BOARD_HEIGHT, Picks};

/// A board no higher than the network that is to judge it.
#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    pub columns: Columns,
    pub network: &'a Network<'a>,
}

/// The rows that each board's inputs pick. Takes from 1 to `L::LANES` boards.
#[inline(always)]
pub(crate) fn rows<L: BoardLanes>(isa: L::Isa, sights: &[Sight<'_>]) -> Picks {
    isa.enter(
        #[inline(always)]
        || {
            let cells = L::transpose(isa, |lane| &sights[lane.min(sights.len() - 1)].columns.0);
            let mut heights = L::splat(isa, 0);
            for (lane, sight) in sights.iter().enumerate() {
                heights.set(lane, sight.network.header.height.into());
            }

            let rows = inputs::rows(&Afterstates::of_boards(field(&cells), BOARD_HEIGHT), heights);
            let mut picks: Picks = [[0; _]; _];
            for (picks, rows) in picks.iter_mut().zip(&rows) {
                for (lane, pick) in picks[..L::LANES].iter_mut().enumerate() {
                    *pick = rows.get(lane) as u16;
                }
            }
            picks
        },
    )
}

/// The value of each board, with `WIDEST` hidden units at a time.
#[inline(always)]
pub(crate) fn values<L: BoardLanes, const WIDEST: usize>(
    isa: L::Isa,
    sights: &[Sight<'_>],
) -> [i32; MAX_LANES] {
    let rows = rows::<L>(isa, sights);
    isa.enter(
        #[inline(always)]
        || {
            let mut values = [0; _];
            for (lane, (value, sight)) in values.iter_mut().zip(sights).enumerate() {
                *value = sight.network.value::<WIDEST>(&rows, lane);
            }
            values
        },
    )
}
