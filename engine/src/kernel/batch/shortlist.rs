//! Lets value networks evaluate the drops that come near the best weighted sum of their lane.

use core::ptr;

use super::Batch;
use super::gather::{Gathered, Selection, lane_of};
use crate::Spin;
use crate::kernel::afterstates::{max_height, stack_height};
use crate::kernel::{FATAL, Models, is_fatal, mark_fatal, value_network};
use crate::simd::{BoardLanes, Isa, MAX_LANES, Sums};

/// What the caller needs of a batch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::kernel) enum Need {
    /// Only which drop is best. The network can then skip a shortlist of one.
    Choice,
    /// The values of the drops.
    Values,
}

/// The part of its board that each lane's network takes as input.
struct InputWindow<L> {
    /// The number of board rows that the network takes.
    heights: L,
    /// The height that the window must reach up to, whatever the drop: see
    /// [`height_to_keep_visible`](crate::model::value_network::Header::height_to_keep_visible).
    visible: L,
}

impl<L: BoardLanes> Batch<'_, L> {
    /// Call this after [`evaluate`](Self::evaluate). In each lane that has a network, it gives the drops
    /// on the shortlist the network's values, and makes the others fatal.
    #[inline(always)]
    pub fn rescore_shortlists(
        &mut self,
        models: Models<'_>,
        need: Need,
        shortlists: &mut Selection,
    ) {
        if models.iter().all(|model| model.network.is_none()) {
            return;
        }
        let isa = self.isa();
        isa.vectorize(
            #[inline(always)]
            || {
                let (stacks, best) = (max_height(&self.parent.columns), self.best_values());
                let mut window = InputWindow { heights: stacks, visible: stacks };
                // A drop is on the shortlist if its value is above this. Without a network, none is.
                let mut cutoffs = L::Sums::splat(isa, i32::MAX);
                // This keeps the inputs within their tables, even for a stack too high for its lane.
                let rows = self.parent.height.min(L::BITS as u8);
                for lane in 0..self.count {
                    if let Some(network) =
                        models.of(lane).network.filter(|_| !is_fatal(best.get(lane)))
                    {
                        let header = &network.header;
                        L::set_sum(
                            &mut cutoffs,
                            lane,
                            header.shortlist_threshold(best.get(lane)) - 1,
                        );
                        window.heights.set(lane, header.height.into());
                        let visible = header.height_to_keep_visible(stacks.get(lane) as u8, rows);
                        window.visible.set(lane, visible.into());
                    }
                }
                self.select_shortlists(cutoffs, need, shortlists);
                // The drops on one board select many of the same table rows, which then stay in the nearest cache.
                shortlists.sort_by_lane();
                for (entries, count) in shortlists.vectors::<L>() {
                    self.rescore(entries, count, models, &window);
                }
            },
        );
    }

    /// Selects the drops that the networks are to evaluate, and makes all drops of their lanes fatal.
    #[inline(always)]
    fn select_shortlists(&mut self, cutoffs: L::Sums, need: Need, shortlists: &mut Selection) {
        let zero = L::splat(self.isa(), 0);
        let (mut has_one, mut has_two) = (zero, zero);
        for state in self.drops.iter() {
            let is_listed = L::update_max(&mut { cutoffs }, state.value);
            (has_one, has_two) = (has_one | is_listed, has_two | has_one & is_listed);
        }
        let rescored = if need == Need::Choice { has_two } else { has_one };
        shortlists.fill(
            zero.isa(),
            self.drops,
            #[inline(always)]
            |state| {
                let is_listed = L::update_max(&mut { cutoffs }, state.value);
                // Marking a drop as fatal a second time would wrap its value around.
                let is_alive = L::update_max(&mut L::Sums::splat(zero.isa(), FATAL), state.value);
                state.value = mark_fatal(state.value, rescored & is_alive);
                is_listed & rescored
            },
        );
    }

    /// Gives the first `count` of some entries of a [`Selection`] their networks' values.
    #[inline(always)]
    fn rescore(
        &mut self,
        entries: &[u16],
        count: usize,
        models: Models<'_>,
        window: &InputWindow<L>,
    ) {
        let Gathered { mut cells, played, sources } = self.gather(entries);
        let (stacks, heights) = (stack_height(&cells), window.heights.permute(sources));
        let cropped_rows = stacks.max(window.visible.permute(sources)).saturating_sub(heights);
        if cropped_rows.any() {
            for column in &mut cells {
                *column = *column * cropped_rows.bit();
            }
        }
        let (mut rows, mut values) = (Default::default(), [0; MAX_LANES]);
        let (mut measured, mut first) = (None, 0);
        // The entries of a lane are together, so a network takes several at a time, or all if it is shared.
        while first < count {
            let network_of = |slot: usize| models.of(lane_of(entries[slot])).network;
            let network = network_of(first).expect("only a lane with a network has a shortlist");
            let is_other =
                |&slot: &usize| !network_of(slot).is_some_and(|one| ptr::eq(one, network));
            let end = match models {
                Models::Shared(_) => count,
                Models::Each(_) => (first..count).find(is_other).unwrap_or(count),
            };
            let header = &network.header;
            if measured.replace(header.inputs) != Some(header.inputs) {
                value_network::input_rows(header.inputs, &cells, heights, &mut rows);
            }
            for slot in first..end {
                let (lines, cropped_rows) = (played.lines.get(slot), cropped_rows.get(slot));
                values[slot] = header.move_value(lines as u8, Spin::None, cropped_rows as u8);
            }
            value_network::add_values(self.isa(), network.hidden(), &rows, first..end, &mut values);
            first = end;
        }
        for (&entry, value) in entries[..count].iter().zip(values) {
            self.set_value(entry, value);
        }
    }
}
