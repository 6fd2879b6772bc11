//! One board in each lane, all taking the same drop.
//!
//! Most drops clear nothing and change at most four columns. For those, a feature is the join of
//! the parent board's terms on the left, fresh terms for the windows that overlap the piece, and
//! the parent's terms on the right.
//!
//! About one drop in twenty clears a row, which would stall most vectors if handled in place.
//! Those drops are gathered from all lanes into full vectors, evaluated from scratch, and their
//! values written over the wrong ones.

use super::afterstates::{Afterstates, field};
use super::weights::LaneWeights;
use super::{Best, Query, Values, fatal_where, set_bits};
use crate::feature::{Column, Cover, Field, MARGIN, Scan, Visitor};
use crate::lanes::{Isa, Lanes, MAX_LANES, Sums};
use crate::shape::{Geometry, MAX_DROPS, Shape};
use crate::{Feature, Piece, Placement, WIDTH};

/// Calls a method with the shape's width as its first argument. Vectors get a copy of the method
/// for each width, with its loops unrolled; one lane shares a single copy, to save flash.
macro_rules! by_width {
    ($shape:expr, $this:ident.$method:ident$(::<$F:ty>)?($($argument:expr),*)) => {
        match usize::from($shape.width) {
            width if L::LANES == 1 => $this.$method$(::<$F>)?(width, $($argument),*),
            1 => $this.$method$(::<$F>)?(1, $($argument),*),
            2 => $this.$method$(::<$F>)?(2, $($argument),*),
            3 => $this.$method$(::<$F>)?(3, $($argument),*),
            _ => $this.$method$(::<$F>)?(4, $($argument),*),
        }
    };
}

/// What one drop does to each lane's board.
#[derive(Clone, Copy)]
struct Dropped<L: Lanes> {
    /// The columns under the piece, with the piece in them.
    cells: [L; 4],
    y: L,
    value: L::Sums,
}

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

impl<L: Lanes> Batch<L> {
    /// Takes from 1 to `L::LANES` boards, none too high for a lane.
    #[inline(always)]
    pub fn new(isa: L::Isa, queries: &[Query<'_>], height: u8) -> Self {
        let zero = L::splat(isa, 0);
        let mut cells = [zero; WIDTH];
        for (lane, query) in queries.iter().enumerate() {
            for (cells, column) in cells.iter_mut().zip(query.columns.0) {
                cells.set(lane, column >> (u32::BITS - L::BITS));
            }
        }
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
        let (mut value, mut index) = (self.drops[0].value, L::Sums::splat(isa, 0));
        for (i, challenger) in self.drops.iter().enumerate() {
            index = challenger.value.if_exceeds(value, L::Sums::splat(isa, i as i32), index);
            value = challenger.value.max(value);
        }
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
    fn geometry(&self) -> &'static Geometry {
        self.piece.geometry()
    }

    #[inline(always)]
    fn placement(&self, lane: usize, index: usize) -> Placement {
        let (rotation, x) = self.geometry().drops()[index];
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
        for shape in self.geometry().shapes() {
            by_width!(shape, self.drop_shape(shape, &filled));
        }
    }

    #[inline(always)]
    fn drop_shape(&mut self, width: usize, shape: &Shape, filled: &Partial<L>) {
        let isa = self.isa();
        let (pattern, bottom) = (splat_each::<L>(isa, shape.cells), splat_each(isa, shape.bottom));
        let shape_height = L::splat(isa, shape.height.into());
        let highest_y = L::splat(isa, self.height.into()) - shape_height;
        let landing_weight = self.weights.of(Feature::LandingHeight);
        for x in 0..WIDTH + 1 - width {
            let under = &self.parent[MARGIN + x..][..width];
            let mut y = L::splat(isa, 0);
            for i in 0..width {
                y = y.max(under[i].height.saturating_sub(bottom[i]));
            }
            let top_row = (y.constant(L::BITS) - shape_height - y).bit();
            let mut cells = [y.constant(0); 4];
            let mut full = filled.before[MARGIN + x] & filled.from[MARGIN + x + width];
            for i in 0..width {
                cells[i] = under[i].cells | (top_row * pattern[i]);
                full = full & cells[i];
            }
            let fatal = y.exceeds(highest_y);
            let clearing = !(full.is_zero() | fatal).to_bitmask() & self.occupied;
            let bit = self.drops.len() * L::LANES;
            self.clearing[bit / 64] |= u64::from(clearing) << (bit % 64);

            let landing_height = y + y + shape_height - y.constant(1);
            let value = fatal_where(fatal).mul_add(landing_height, landing_weight);
            let pushed = self.drops.push(Dropped { cells, y, value });
            debug_assert!(pushed.is_ok());
        }
    }

    #[inline(always)]
    fn add_feature<F: Scan>(&mut self, weight: L) {
        let zero = weight.constant(0);
        let mut terms = [zero; _];
        let mut folds = Partial { before: terms, from: terms };
        for start in F::WINDOWS.starts {
            terms[start] = F::term_at(&self.parent, start);
        }
        for start in 0..WIDTH + MARGIN {
            let mirrored = WIDTH + MARGIN - 1 - start;
            folds.before[start + 1] = F::join(folds.before[start], terms[start]);
            folds.from[mirrored] = F::join(folds.from[mirrored + 1], terms[mirrored]);
        }
        let mut first = 0;
        for shape in self.geometry().shapes() {
            by_width!(shape, self.add_to_shape::<F>(shape, first, (&terms, &folds), weight));
            first += shape.drops();
        }
    }

    #[inline(always)]
    fn add_to_shape<F: Scan>(
        &mut self,
        width: usize,
        shape: &Shape,
        first: usize,
        (terms, folds): (&[L; WIDTH + 2 * MARGIN], &Partial<L>),
        weight: L,
    ) {
        let isa = weight.isa();
        let (bottom, top) = (splat_each::<L>(isa, shape.bottom), splat_each::<L>(isa, shape.top));
        let height = L::splat(isa, self.height.into());
        let reach = F::WINDOWS.size - 1;
        let drops = &mut self.drops[first..][..WIDTH + 1 - width];
        for (x, dropped) in drops.iter_mut().enumerate() {
            let left = MARGIN + x;
            let mut joined = F::join(folds.before[left - reach], folds.from[left + width]);
            let mut window = [self.parent[left - reach], self.parent[left - 1], self.parent[left]];
            // Each column from the piece's first on ends one window that overlaps the piece.
            for i in 0..width + reach {
                let old = self.parent[left + i];
                window[reach] = match i < width {
                    true => Column { cells: dropped.cells[i], height: dropped.y + top[i] },
                    false => old,
                };
                if F::WINDOWS.starts.contains(&(left + i - reach)) {
                    let term = if reach == 0 {
                        let gap = dropped.y + bottom[i] - old.height;
                        let cover = Cover { gap, thickness: top[i] - bottom[i] };
                        F::covered(window[0], terms[left + i], cover)
                    } else {
                        F::term(window)
                    };
                    joined = F::join(joined, term);
                }
                window = [window[1], window[2], window[2]];
            }
            dropped.value = dropped.value.mul_add(F::finish(joined, height), weight);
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
                    self.drops[bit / L::LANES].value.set(bit % L::LANES, values.get(slot));
                }
            },
        );
    }
}

#[inline(always)]
fn splat_each<L: Lanes>(isa: L::Isa, [a, b, c, d]: [u8; 4]) -> [L; 4] {
    [
        L::splat(isa, a.into()),
        L::splat(isa, b.into()),
        L::splat(isa, c.into()),
        L::splat(isa, d.into()),
    ]
}

struct AddFeature<'a, L: Lanes> {
    batch: &'a mut Batch<L>,
    weight: L,
}

impl<L: Lanes> Visitor for AddFeature<'_, L> {
    type Output = ();

    #[inline(always)]
    fn visit<F: Scan>(self) {
        self.weight.isa().enter(
            #[inline(always)]
            || self.batch.add_feature::<F>(self.weight),
        );
    }
}
