//! The second stage of a network that has a filter.

use super::scored::ScoredList;
use crate::Placement;
use crate::kernel::value_network::BATCH_SIZE;

/// Replaces the filter's values in `list` by those that `values` gives, for the placements that are within
/// `margin` of the best. The others get values at least `gap` below all of those, in about the order that they had.
#[inline(never)]
pub(super) fn rescore(
    list: &mut ScoredList,
    margin: i32,
    gap: i32,
    values: &dyn Fn(&[Placement]) -> [i32; BATCH_SIZE],
) {
    // Until the lowest value on the shortlist is known, the other placements are parked below this.
    const PARKED: i64 = i64::MIN / 2;

    let Some(best) = list.iter().map(|scored| scored.value as i32).max() else { return };
    let threshold = best - margin;
    let (mut lowest, mut unseen) = (i64::MAX, 0..list.len());
    while !unseen.is_empty() {
        let (mut batch, mut indices, mut count) =
            ([Placement::FILLER; BATCH_SIZE], [0; BATCH_SIZE], 0);
        while count < BATCH_SIZE
            && let Some(index) = unseen.next()
        {
            let scored = &mut list[index];
            (batch[count], indices[count]) = (scored.placement, index);
            count += usize::from(scored.value as i32 >= threshold);
            scored.value = PARKED - i64::from((best - scored.value as i32) >> 8);
        }
        let values = values(&batch[..count]);
        for (&index, &value) in indices[..count].iter().zip(&values) {
            list[index].value = value.into();
            lowest = lowest.min(value.into());
        }
    }
    for scored in list.iter_mut().filter(|scored| scored.value <= PARKED) {
        scored.value += lowest - i64::from(gap) - PARKED;
    }
}
