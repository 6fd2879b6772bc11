//! Evaluation by a value network, in two stages.
//!
//! Most placements are plainly bad, and a weighted sum shows that for a tenth of the network's cost.
//! So the weighted sum scores every placement first, and the network then scores only the
//! *shortlist*: the placements that are within a margin of the best. The vector back ends skip the first stage
//! where the margin is so wide that every placement must be on the shortlist.
//!
//! This file does that for one position, under any rules. The batch kernel does it for the classic
//! drops on many boards at once. Both take the rule from [`Header`](crate::model::value_network::Header).

use super::Evaluate;
use crate::board::shape::MAX_DROPS;
use crate::eval::scored::{Scored, ScoredList, first_best};
use crate::eval::{Contributions, Explainer, moves, shortlist};
use crate::kernel::{self, DropModel};
use crate::model::ValueNetwork;
use crate::rules::Parts;
use crate::{Backend, ImageError, Move, Placement, Position};

impl Evaluate for ValueNetwork<'_> {
    fn check(&self) -> Result<(), ImageError> {
        self.hidden().check_sums(&self.header.table_sizes())
    }

    fn score_with<P: Parts>(&self, backend: Backend, position: &Position, list: &mut ScoredList) {
        if skips_filter(backend, self, position) {
            let values =
                |batch: &[Placement]| kernel::value_network::values(backend, position, batch, self);
            moves::score_afterstates::<P>(position, &values, list);
            // If the list has no room for some placements, the weighted sum must say which go.
            if !list.is_full() {
                return;
            }
            list.clear();
        }
        self.filter.score_with::<P>(backend, position, list);
        rescore_shortlist(backend, self, position, list);
    }

    #[cfg(feature = "simd")]
    fn best_of_each_piece(
        &self,
        backend: Backend,
        position: &Position,
        pieces: [bool; 7],
    ) -> Option<[Option<i32>; 7]> {
        let values =
            |batch: &[Placement]| kernel::value_network::values(backend, position, batch, self);
        skips_filter(backend, self, position)
            .then(|| moves::best_of_each_piece(position, pieces, &values))?
    }

    fn reward(&self, played: Move) -> i32 {
        self.header.move_value(played.lines, played.placement.spin, 0)
    }

    #[inline]
    fn drop_model(&self) -> Option<DropModel<'_>> {
        Some(DropModel { linear: self.filter, network: Some(self), custom: None })
    }

    #[inline(never)]
    fn choose_drop(&self, backend: Backend, position: &Position) -> Option<Placement> {
        let (Position { columns, rules, piece, .. }, mut values) = (position, [0; _]);
        let best = kernel::best_drop_values(
            backend,
            columns,
            self.filter,
            rules.height(),
            *piece,
            self.header.margin,
            &mut values,
        )?;
        let threshold = self.header.shortlist_threshold(values[best]);
        choose_from_shortlist(backend, self, position, &values[..piece.drop_count()], threshold)
    }

    /// A network has no simple terms, so this explains how the placement came onto the shortlist.
    fn explain(&self, explainer: &Explainer<'_>, contributions: &mut Contributions) {
        self.filter.explain(explainer, contributions);
    }

    fn cycles_per_piece(&self, bytes: u32) -> u32 {
        bytes.saturating_mul(3).saturating_add(30_000)
    }
}

/// Whether a vector back end may skip the weighted sum, because every placement must be on the shortlist.
#[inline]
fn skips_filter(backend: Backend, network: &ValueNetwork<'_>, position: &Position) -> bool {
    backend != Backend::SCALAR
        && network.header.margin >= network.filter.spread(position.columns.max_height())
}

/// The network's choice among the drops whose weighted sums, in `values`, reach the threshold.
#[inline(never)]
fn choose_from_shortlist(
    backend: Backend,
    network: &ValueNetwork<'_>,
    position: &Position,
    values: &[i32],
    threshold: i32,
) -> Option<Placement> {
    let mut shortlist = heapless::Vec::<_, MAX_DROPS>::new();
    for (index, &value) in values.iter().enumerate() {
        if value >= threshold {
            let placement = position.columns.drop(position.piece, index);
            shortlist.extend([Scored { placement, value: value.into() }]);
        }
    }
    if shortlist.len() > 1 {
        rescore_shortlist(backend, network, position, &mut shortlist);
    }
    first_best(&shortlist)
}

/// Replaces the weighted sums in `list` by the network's values. The placements that are not on the
/// shortlist get values just below all that are.
#[inline]
fn rescore_shortlist(
    backend: Backend,
    network: &ValueNetwork<'_>,
    position: &Position,
    list: &mut ScoredList,
) {
    let values =
        |batch: &[Placement]| kernel::value_network::values(backend, position, batch, network);
    shortlist::rescore(list, network.header.margin, 1, &values);
}
