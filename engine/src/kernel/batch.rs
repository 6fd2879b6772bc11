//! One board in each lane, all taking the same drop.
//!
//! About one drop in twenty clears a row, which would stall most vectors if handled in place.
//! Those drops are gathered from all lanes into full vectors, evaluated from scratch, and their
//! values written over the wrong ones.

use super::afterstates::{Afterstates, field};
use super::delta::{Before, Dropped, specialise};
use super::weights::LaneWeights;
use super::{Best, Query, Values, set_bits};
use crate::feature::{Field, MARGIN, Scan, Visitor};
use crate::lanes::{BoardLanes, Isa, Lanes, MAX_LANES, Sums};
use crate::shape::MAX_DROPS;
use crate::{Feature, Piece, Placement, WIDTH};

/// The folds of the parent's terms that start before each place in the field, and from it on.
struct Partial<L> {
    before: [L; WIDTH + 2 * MARGIN],
    from: [L; WIDTH + 2 * MARGIN],
}

pub(super) struct Batch<L: Lanes> {
    /// The lanes that hold a board, a bit each.
    occupied: u32,
    height: u8,
    piece: Piece,
    /// Whether every lane has the same evaluator.
    uniform: bool,
    weights: LaneWeights<L>,
    parent: Field<L>,
    drops: heapless::Vec<Dropped<L>, MAX_DROPS>,
    /// Bit `index × LANES + lane` is set if that drop clears a row in that lane.
    clearing: [u64; (MAX_DROPS * MAX_LANES).div_ceil(64)],
}

impl<L: BoardLanes> Batch<L> {
    /// Takes from 1 to `L::LANES` boards, none too high for a lane.
    #[inline(always)]
    pub fn new(isa: L::Isa, queries: &[Query<'_>], height: u8) -> Self {
        let cells = L::transpose(isa, |lane| &queries[lane.min(queries.len() - 1)].columns.0);
        let first = queries[0].evaluator;
        let uniform = queries.iter().all(|query| query.evaluator.is(first));
        let mut weights = LaneWeights::zero(isa);
        if uniform {
            weights.fill(first);
        } else {
            for (lane, query) in queries.iter().enumerate() {
                weights.set(lane, query.evaluator);
            }
        }
        Self {
            occupied: (1 << queries.len()) - 1,
            height,
            piece: Piece::I,
            uniform,
            weights,
            parent: field(&cells),
            drops: heapless::Vec::new(),
            clearing: [0; _],
        }
    }

    /// Gives every drop of `piece` its value in every lane.
    #[inline(always)]
    pub fn evaluate(&mut self, piece: Piece) {
        self.piece = piece;
        self.drop_all();
        for feature in self.weights.features() {
            feature.accept(AddFeature { weight: self.weights.of(feature), batch: self });
        }
        self.redo_clearing_drops();
    }

    /// The value of each drop in a lane.
    #[inline(always)]
    pub fn values(&self, lane: usize) -> Values {
        let mut values = [0; _];
        for (value, dropped) in values.iter_mut().zip(&self.drops) {
            *value = dropped.value.get(lane);
        }
        values
    }

    /// The first of the best drops in each lane.
    #[inline(always)]
    pub fn best(&self, best: &mut [Best]) {
        let isa = self.isa();
        let mut leader = [self.drops[0].value, L::Sums::splat(isa, 0)];
        for (index, dropped) in (0..).zip(&self.drops) {
            L::improve(&mut leader, dropped.value, index);
        }
        let [value, index] = leader;
        for (lane, best) in best.iter_mut().enumerate() {
            let placement = self.placement(lane, index.get(lane) as usize);
            *best = Best { value: value.get(lane), placement };
        }
    }

    #[inline(always)]
    fn isa(&self) -> L::Isa {
        self.parent[0].cells.isa()
    }

    #[inline(always)]
    fn placement(&self, lane: usize, index: usize) -> Placement {
        let (rotation, x) = self.piece.geometry().drops[index];
        Placement { piece: self.piece, rotation, x, y: self.drops[index].y.get(lane) as u8 }
    }

    #[inline(always)]
    fn drop_all(&mut self) {
        // The rows that are filled in all columns before each place, and in all from it on.
        let ones = L::splat(self.isa(), !0);
        let mut filled = Partial { before: [ones; _], from: [ones; _] };
        for i in MARGIN..MARGIN + WIDTH {
            let j = WIDTH + 2 * MARGIN - 1 - i;
            filled.before[i + 1] = filled.before[i] & self.parent[i].cells;
            filled.from[j] = filled.from[j + 1] & self.parent[j].cells;
        }
        self.drops.clear();
        self.clearing = [0; _];
        let height = ones.constant(self.height.into());
        let weight = self.weights.of(Feature::LandingHeight);
        for &shape in self.piece.geometry().shapes {
            specialise!(&shape, false, |outline| {
                for left in MARGIN..MARGIN + WIDTH + 1 - outline.width {
                    let full = filled.before[left] & filled.from[left + outline.width];
                    let (dropped, clears) = outline.drop(&self.parent[left..], full, height, weight);
                    let bit = self.drops.len() * L::LANES;
                    self.clearing[bit / 64] |= u64::from(clears & self.occupied) << (bit % 64);
                    let pushed = self.drops.push(dropped);
                    debug_assert!(pushed.is_ok());
                }
            });
        }
    }

    #[inline(always)]
    fn add_feature<F: Scan>(&mut self, weight: L) {
        let zero = weight.constant(0);
        let mut terms = [zero; WIDTH + 2 * MARGIN];
        let mut folds = Partial { before: terms, from: terms };
        for start in F::WINDOWS.starts {
            terms[start] = F::term_at(&self.parent, start);
        }
        for start in 0..WIDTH + MARGIN {
            let mirrored = WIDTH + MARGIN - 1 - start;
            folds.before[start + 1] = F::join(folds.before[start], terms[start]);
            folds.from[mirrored] = F::join(folds.from[mirrored + 1], terms[mirrored]);
        }
        let height = zero.constant(self.height.into());
        let mut rest = &mut self.drops[..];
        for &shape in self.piece.geometry().shapes {
            specialise!(&shape, F::HAS_CHANGE, |outline| {
                let drops;
                (drops, rest) = rest.split_at_mut(WIDTH + 1 - outline.width);
                for (x, dropped) in drops.iter_mut().enumerate() {
                    let (left, right) = (MARGIN + x, MARGIN + x + outline.width);
                    let before = Before {
                        around: &self.parent[x..right + MARGIN],
                        terms: &terms[left..right],
                        outside: F::join(folds.before[left + 1 - F::WINDOWS.size], folds.from[right]),
                        total: folds.from[0],
                    };
                    let joined = outline.join::<F>(
                        dropped,
                        before,
                        #[inline(always)]
                        |start| F::WINDOWS.starts.contains(&(x + start)).then_some(!zero),
                    );
                    dropped.value = dropped.value.mul_add(F::finish(joined, height), weight);
                }
            });
        }
    }

    #[inline(always)]
    fn redo_clearing_drops(&mut self) {
        let mut pending = [0; MAX_LANES];
        let mut count = 0;
        for word in 0..(self.drops.len() * L::LANES).div_ceil(64) {
            for bit in set_bits(self.clearing[word]) {
                pending[count] = 64 * word + bit;
                count += 1;
                if count == L::LANES {
                    self.redo(&pending[..count]);
                    count = 0;
                }
            }
        }
        if count > 0 {
            self.redo(&pending[..count]);
        }
    }

    /// Evaluates drops from scratch. Each is given as its bit in `clearing`.
    #[inline(always)]
    fn redo(&mut self, drops: &[usize]) {
        let isa = self.isa();
        isa.enter(
            #[inline(always)]
            || {
                let zero = L::splat(isa, 0);
                let [mut sources, mut x, mut y, mut shape_height, mut pattern] = [zero; 5];
                for (slot, bit) in drops.iter().enumerate() {
                    let (lane, index) = (bit % L::LANES, bit / L::LANES);
                    let placement = self.placement(lane, index);
                    sources.set(slot, lane as u32);
                    x.set(slot, placement.x.into());
                    y.set(slot, placement.y.into());
                    shape_height.set(slot, placement.shape().height.into());
                    pattern.set(slot, placement.shape().nibbles.into());
                }
                let top = y + shape_height;
                let top_row = (y.constant(L::BITS) - top).bit();
                let (mut cells, mut added, mut rest) = ([zero; WIDTH], [zero; WIDTH], zero);
                for column in 0..WIDTH {
                    cells[column] = self.parent[MARGIN + column].cells.permute(sources);
                    rest = rest >> 4 | pattern & x.equals(x.constant(column as u32));
                    added[column] = top_row * (rest & rest.constant(0xf));
                }
                let afterstates = Afterstates::lock(cells, &added, y, top, self.height);
                let mut values = L::Sums::splat(isa, 0);
                match self.uniform {
                    true => afterstates.add_values(&self.weights, &mut values),
                    false => afterstates.add_values(&self.weights.permute(sources), &mut values),
                }
                for (slot, bit) in drops.iter().enumerate() {
                    L::set_sum(&mut self.drops[bit / L::LANES].value, bit % L::LANES, values.get(slot));
                }
            },
        );
    }
}

struct AddFeature<'a, L: Lanes> {
    batch: &'a mut Batch<L>,
    weight: L,
}

impl<L: BoardLanes> Visitor for AddFeature<'_, L> {
    type Output = ();

    #[inline(always)]
    fn visit<F: Scan>(self) {
        self.weight.isa().enter(
            #[inline(always)]
            || self.batch.add_feature::<F>(self.weight),
        );
    }
}
