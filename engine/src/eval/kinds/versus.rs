//! Evaluation for versus play: by the terms and then, if the model has a network, of their shortlist by that.

use super::Evaluate;
use crate::eval::scored::ScoredList;
use crate::eval::{Contributions, Explainer, moves, shortlist};
use crate::features::versus::{Heights, Supply, Term, frames, heights, measure_move};
use crate::kernel::value_network::BATCH_SIZE;
use crate::kernel::versus::{Findings, WeighedBoard, add_network_values, weigh_boards};
use crate::model::Versus;
use crate::model::versus::inputs::{TABLE_SIZES, select_outlook_rows};
use crate::model::versus::network::VersusNetwork;
use crate::rules::Parts;
use crate::rules::attack::{AttackTable, Clear};
use crate::simd::MAX_LANES;
use crate::{Backend, ImageError, Move, Placement, Position};

/// How many rows of attack a placement that is not on the shortlist counts below all that are. The gap keeps such
/// placements out of a beam, where they compete with the moves of other positions.
const OFF_THE_SHORTLIST: i32 = 16;

/// The moves of one position, as a model for versus play values them.
struct Moves<'a> {
    model: &'a Versus<'a>,
    position: &'a Position,
    heights: Heights,
}

impl<'a> Moves<'a> {
    #[inline(always)]
    fn new(model: &'a Versus<'a>, position: &'a Position) -> Self {
        Self { model, position, heights: heights(position) }
    }

    /// The weighted sum of the terms of a move itself.
    #[inline(always)]
    fn reward_by_terms(&self, placement: Placement, clear: Clear) -> i32 {
        let mut sum = 0;
        measure_move(self.position, &self.heights, placement, clear, &mut self.adding_to(&mut sum));
        sum
    }

    #[inline(always)]
    fn adding_to(&self, sum: &mut i32) -> impl FnMut(Term, u8) {
        move |term, value| *sum += i32::from(self.model.weight(term)) * i32::from(value)
    }

    /// What a move earns by a network's measure, if it leaves a stack of some `height`.
    #[cfg_attr(feature = "simd", inline(always))]
    #[cfg_attr(not(feature = "simd"), inline(never))]
    fn reward_by_network(
        &self,
        network: &VersusNetwork<'_>,
        placement: Placement,
        clear: Clear,
        height: u8,
    ) -> i32 {
        let attack = AttackTable::BATTLETRIS.attack(&self.position.scoring, clear);
        network.header.reward(attack, frames(&self.heights, placement, clear), height)
    }

    #[inline(always)]
    fn values_by_terms(
        &self,
        backend: Backend,
        supply: &Supply,
        batch: &[Placement],
    ) -> [i32; MAX_LANES] {
        let (mut found, mut values) = (Findings::new(None), [0; _]);
        weigh_boards(backend, self.position, batch, self.model, &mut found);
        for ((&placement, board), value) in batch.iter().zip(&found.boards).zip(&mut values) {
            let clear = clear_of(placement, board);
            *value = board.value + self.reward_by_terms(placement, clear);
            let outlook = supply.after(self.position, placement.piece, clear);
            outlook.measure(board.has_slot, &mut self.adding_to(value));
        }
        values
    }

    #[inline(never)]
    fn values_by_network(
        &self,
        backend: Backend,
        network: &VersusNetwork<'_>,
        supply: &Supply,
        all: &[Placement],
    ) -> [i32; BATCH_SIZE] {
        let (mut values, mut rows) = ([0; _], [[0; _]; _]);
        for (batch, values) in all.chunks(MAX_LANES).zip(values.chunks_mut(MAX_LANES)) {
            let mut found = Findings::new(Some(&mut rows));
            weigh_boards(backend, self.position, batch, self.model, &mut found);
            for (lane, (&placement, board)) in batch.iter().zip(found.boards).enumerate() {
                let clear = clear_of(placement, &board);
                values[lane] = self.reward_by_network(network, placement, clear, board.height);
                let outlook = supply.after(self.position, placement.piece, clear);
                select_outlook_rows(outlook, lane, &mut rows);
            }
            add_network_values(backend, network.hidden(), &rows, batch.len(), values);
        }
        values
    }
}

#[inline(always)]
fn clear_of(placement: Placement, board: &WeighedBoard) -> Clear {
    Clear { lines: board.lines, spin: placement.spin, is_perfect: board.height == 0 }
}

impl Versus<'_> {
    /// What the model's network gives a legal placement, even one that is not on its shortlist.
    pub(in crate::eval) fn network_value(
        &self,
        position: &Position,
        placement: Placement,
    ) -> Option<i32> {
        let (moves, supply) = (Moves::new(self, position), &Supply::of(position));
        Some(moves.values_by_network(Backend::SCALAR, &self.network?, supply, &[placement])[0])
    }
}

impl Evaluate for Versus<'_> {
    fn check(&self) -> Result<(), ImageError> {
        // Weights are below 2¹⁵, and the terms of a placement add up to less than 2¹³.
        self.network.map_or(Ok(()), |network| network.hidden().check_sums(&TABLE_SIZES))
    }

    fn score_with<P: Parts>(&self, backend: Backend, position: &Position, list: &mut ScoredList) {
        let (moves, supply) = (Moves::new(self, position), &Supply::of(position));
        let by_terms = |batch: &[Placement]| moves.values_by_terms(backend, supply, batch);
        moves::score_afterstates::<P>(position, &by_terms, list);
        if let Some(network) = &self.network {
            let values =
                |batch: &[Placement]| moves.values_by_network(backend, network, supply, batch);
            let gap = OFF_THE_SHORTLIST * network.header.attack + 1;
            shortlist::rescore(list, network.header.margin, gap, &values);
        }
    }

    /// No reward is known from the move alone: see `reward_between`.
    fn reward(&self, _played: Move) -> i32 {
        0
    }

    #[inline(never)]
    fn reward_between(&self, before: &Position, played: Move, after: &Position) -> i32 {
        let (moves, columns) = (Moves::new(self, before), &after.columns);
        let (placement, clear) = (played.placement, Clear::of(played, columns));
        match &self.network {
            Some(network) => {
                moves.reward_by_network(network, placement, clear, columns.max_height())
            }
            None => moves.reward_by_terms(placement, clear),
        }
    }

    /// A network has no simple terms, so for a model with one this explains how the placement came onto the shortlist.
    fn explain(&self, explainer: &Explainer<'_>, contributions: &mut Contributions) {
        explainer.add_terms(|term| self.weight(term), contributions);
    }

    fn cycles_per_piece(&self, bytes: u32) -> u32 {
        50_000 + bytes / 4
    }
}
