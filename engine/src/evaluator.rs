//! What gives placements their values, whatever its kind.

use crate::columns::Columns;
use crate::kernel::{Query, Values};
use crate::lanes::MAX_LANES;
use crate::linear::Linear;
use crate::network::{self, Network};
use crate::{Backend, Move, Piece, Placement};

/// Gives each placement a value: a weighted sum of features, or a network that judges the
/// placements which such a sum ranks highest. It borrows its parameters, so they can stay in flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluator<'a> {
    pub(crate) linear: Linear<'a>,
    pub(crate) network: Option<Network<'a>>,
}

impl Evaluator<'_> {
    /// The first of the best drops of `piece`, unless they all lose.
    #[inline]
    pub(crate) fn choose(
        &self,
        backend: Backend,
        columns: &Columns,
        height: u8,
        piece: Piece,
    ) -> Option<Placement> {
        match self.network {
            None => backend.choose(Query { columns, linear: self.linear }, height, piece),
            Some(_) => network::choose(backend, &[(columns, self)], height, piece)[0],
        }
    }

    /// The value of every drop of `piece`.
    pub(crate) fn values(
        &self,
        backend: Backend,
        columns: &Columns,
        height: u8,
        piece: Piece,
    ) -> Values {
        let mut values = [0; _];
        backend.values(Query { columns, linear: self.linear }, height, piece, &mut values);
        if self.network.is_some() {
            network::revalue(backend, (columns, self), height, piece, &mut values);
        }
        values
    }

    /// For each piece, the value of its best drop on each of at most [`MAX_LANES`] boards.
    pub(crate) fn replies<'b>(
        &self,
        backend: Backend,
        boards: impl Iterator<Item = &'b Columns>,
        height: u8,
    ) -> [[i32; MAX_LANES]; 7] {
        if self.network.is_none() {
            let queries = boards.map(|columns| Query { columns, linear: self.linear });
            return backend.replies(&queries.collect::<heapless::Vec<_, MAX_LANES>>(), height);
        }
        let seats: heapless::Vec<_, MAX_LANES> = boards.map(|columns| (columns, self)).collect();
        Piece::ALL.map(|piece| network::best_values(backend, &seats, height, piece))
    }

    /// The part of a move's value that a line of play keeps when more moves follow. A network
    /// judges boards alone.
    pub(crate) fn reward(&self, played: Move) -> i32 {
        if self.network.is_none() { self.linear.reward(played) } else { 0 }
    }
}
