//! The value network in floating point, and its backpropagation.
//!
//! Every loop here works on vectors of [`BLOCK`] hidden units, element by element or in a fixed order, so the
//! results are the same with any instruction set.
//! A *tile* is a few neighbouring blocks of a row, which stay in registers together. Its size changes no
//! result.
//!
//! A step has two phases, which each use all threads. The samples are shared out for the forward pass. The tables are then
//! shared out, and each takes its gradient from all the samples in order. So the threads change no result either.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use lanefall_engine::Backend;
use lanefall_engine::unstable::network::{BLOCK, INPUTS, InputSet};
use lanefall_engine::unstable::versus::TABLE_SIZES;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::actor::Sample;
use crate::random::Random;
use crate::simd;
use crate::train::methods::adam::{self, Adam};

/// The number of samples that a thread takes at a time.
const PASS: usize = 64;

/// The number of inputs whose tables a thread takes at a time.
const INPUTS_AT_A_TIME: usize = 2;

/// One number for each of [`BLOCK`] hidden units.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(64))]
pub(super) struct Block(pub [f32; BLOCK]);

impl Block {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::simd_from(simd, self.0)
    }
}

/// What a network sees.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Inputs {
    /// The inputs of versus play, which have no limit of height.
    Versus,
    /// A set of inputs that are about a board alone.
    #[serde(untagged)]
    Board(InputSet),
}

impl Inputs {
    /// The number of rows in each input's table, for a network of some height.
    pub fn table_sizes(self, height: u8) -> [u16; INPUTS] {
        match self {
            Self::Versus => TABLE_SIZES,
            Self::Board(set) => set.table_sizes(height),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Model {
    pub inputs: Inputs,
    pub height: u8,
    /// The number of blocks in a row of weights, which has one weight for each hidden unit.
    pub blocks: usize,
    /// The rows of each input's embedding table, and then one row of output weights. The first
    /// hidden unit is linear, and the others apply a ReLU.
    pub weights: Vec<Block>,
    /// The predicted cost of a board whose hidden units are all zero.
    pub bias: f32,
    momentum: Vec<Block>,
    squares: Vec<Block>,
    adam: Adam,
    #[serde(skip)]
    gradient: Vec<Block>,
}

impl Model {
    pub fn new(inputs: Inputs, height: u8, width: u16, bias: f32, random: &mut Random) -> Self {
        let blocks = usize::from(width) / BLOCK;
        let mut row = |scale: f64| -> Vec<Block> {
            (0..blocks)
                .map(|_| Block([(); BLOCK].map(|()| (scale * random.normal()) as f32)))
                .collect()
        };
        let mut weights = Vec::new();
        for size in inputs.table_sizes(height) {
            // Most inputs are quantities, so each table starts as a linear function of its input,
            // plus noise. A row that is seldom selected then begins near its neighbours.
            let slope = row(0.3);
            for place in 0..size {
                let along = f32::from(place) / f32::from(size) - 0.3;
                let noise = row(0.03);
                let entry = |(slope, noise): (&Block, Block)| {
                    Block(std::array::from_fn(|i| along * slope.0[i] + noise.0[i]))
                };
                weights.extend(slope.iter().zip(noise).map(entry));
            }
        }
        weights.extend(row(1.0 / f64::from(width).sqrt()));
        let zeros = vec![Block::default(); weights.len()];

        let (momentum, squares) = (zeros.clone(), zeros);
        Self {
            inputs,
            height,
            blocks,
            weights,
            bias,
            momentum,
            squares,
            adam: Adam::NEW,
            gradient: Vec::new(),
        }
    }

    /// Splits the weights into the embedding tables and the output weights.
    pub fn layers(&self) -> (&[Block], &[Block]) {
        self.weights.split_at(self.weights.len() - self.blocks)
    }

    /// One step of Adam on the Huber loss of a batch drawn from `replay`.
    pub fn fit(
        &mut self,
        replay: &[Sample],
        batch: usize,
        rate: f32,
        huber_delta: f32,
        backend: Backend,
        random: &mut Random,
    ) {
        let batch: Vec<_> = (0..batch).map(|_| &replay[random.below(replay.len())]).collect();
        let (level, rate) = (simd::level(backend), self.adam.step(rate));
        // With a whole row in one tile, the compiler knows the distance between rows.
        match self.blocks {
            2 => self.step::<2>(&batch, rate, huber_delta, level),
            3 => self.step::<3>(&batch, rate, huber_delta, level),
            blocks if blocks % 4 == 0 => self.step::<4>(&batch, rate, huber_delta, level),
            _ => self.step::<1>(&batch, rate, huber_delta, level),
        }
    }

    /// Takes the step, with rows that are made of tiles of `N` blocks.
    fn step<const N: usize>(
        &mut self,
        batch: &[&Sample],
        rate: f32,
        huber_delta: f32,
        level: Level,
    ) {
        let (width, tiles) = (self.blocks, self.blocks / N);
        let mut slopes = vec![Slopes::<N>::ZERO; batch.len() * tiles];
        slopes.par_chunks_mut(PASS * tiles).zip(batch.par_chunks(PASS)).for_each(
            |(slopes, samples)| {
                dispatch!(level, simd => self.find_slopes(simd, samples, huber_delta, slopes));
            },
        );

        self.gradient.resize(self.weights.len(), Block::default());
        let mut rest =
            [&mut self.weights, &mut self.gradient, &mut self.momentum, &mut self.squares]
                .map(Vec::as_mut_slice);
        let (sizes, mut first_row, mut parts) =
            (self.inputs.table_sizes(self.height), 0, Vec::new());
        for first in (0..=INPUTS).step_by(INPUTS_AT_A_TIME) {
            let inputs = first..INPUTS.min(first + INPUTS_AT_A_TIME);
            let rows =
                sizes[inputs.clone()].iter().map(|&size| usize::from(size)).sum::<usize>().max(1);
            let blocks =
                rest.each_mut().map(|rest| rest.split_off_mut(..rows * width).unwrap_or_default());
            parts.push(Part { inputs, first_row, blocks });
            first_row += rows;
        }
        parts.into_par_iter().for_each(|mut part| {
            dispatch!(level, simd => {
                part.add_gradient(simd, batch, &slopes);
                part.descend(simd, rate);
            });
        });
    }

    /// Finds the slopes of the loss of each sample, for each tile of a row.
    #[inline(always)]
    fn find_slopes<S: Simd, const N: usize>(
        &self,
        simd: S,
        samples: &[&Sample],
        huber_delta: f32,
        slopes: &mut [Slopes<N>],
    ) {
        let (outputs, mut errors) = (self.layers().1.as_chunks::<N>().0, [0.0; PASS]);
        // All samples go forward first, so that the processor can work on one while it waits for the sum of another.
        let mut hidden = vec![[Block::default(); N]; slopes.len()];
        for ((sample, hidden), error) in
            samples.iter().zip(hidden.chunks_mut(outputs.len())).zip(&mut errors)
        {
            *error = (self.forward(simd, sample, hidden) - sample.target)
                .clamp(-huber_delta, huber_delta);
        }
        for (index, (slopes, hidden)) in slopes.iter_mut().zip(&hidden).enumerate() {
            let (error, tile) = (errors[index / outputs.len()], index % outputs.len());
            for block in 0..N {
                let (active, outputs) = (hidden[block].load(simd), outputs[tile][block].load(simd));
                let is_active = active.simd_gt(Block(relu_floors(tile * N + block)).load(simd));
                slopes.of_sums[block] =
                    Block(is_active.select(outputs * error, f32x16::splat(simd, 0.0)).into());
                slopes.of_outputs[block] = Block((active * error).into());
            }
        }
    }

    /// Returns the predicted cost of a sample, and leaves the hidden activations in `hidden`.
    #[inline(always)]
    fn forward<S: Simd, const N: usize>(
        &self,
        simd: S,
        sample: &Sample,
        hidden: &mut [[Block; N]],
    ) -> f32 {
        let (weights, tiles) = (self.weights.as_chunks::<N>().0, hidden.len());
        let (outputs, zero) = (&weights[weights.len() - tiles..], f32x16::splat(simd, 0.0));
        let mut products = zero;
        for (tile, (hidden, outputs)) in hidden.iter_mut().zip(outputs).enumerate() {
            // The even and the odd inputs are added up apart. Trained agents depend on that order.
            let (mut even, mut odd) = ([zero; N], [zero; N]);
            for pair in sample.input_rows.as_chunks::<2>().0 {
                let first = &weights[usize::from(pair[0]) * tiles + tile];
                let second = &weights[usize::from(pair[1]) * tiles + tile];
                for block in 0..N {
                    even[block] += first[block].load(simd);
                    odd[block] += second[block].load(simd);
                }
            }
            for block in 0..N {
                let sum = even[block] + odd[block];
                let floors = Block(relu_floors(tile * N + block)).load(simd);
                let active = sum.simd_gt(floors).select(sum, floors);
                products += active * outputs[block].load(simd);
                hidden[block] = Block(active.into());
            }
        }
        self.bias + products.as_slice().iter().sum::<f32>()
    }
}

/// The derivatives of one sample's loss, for one tile: by the sums of the hidden units, and by their output weights.
#[derive(Clone, Copy)]
struct Slopes<const N: usize> {
    of_sums: [Block; N],
    of_outputs: [Block; N],
}

impl<const N: usize> Slopes<N> {
    const ZERO: Self = Self { of_sums: [Block([0.0; _]); N], of_outputs: [Block([0.0; _]); N] };
}

/// The rows that one thread updates: the tables of some inputs or, if there are none, the output weights.
struct Part<'a> {
    inputs: Range<usize>,
    first_row: usize,
    /// The weights, their gradient, and Adam's two averages.
    blocks: [&'a mut [Block]; 4],
}

impl Part<'_> {
    /// Adds the gradient of each sample's loss, in the order of the samples.
    #[inline(always)]
    fn add_gradient<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        batch: &[&Sample],
        slopes: &[Slopes<N>],
    ) {
        let (gradient, tiles) = (self.blocks[1].as_chunks_mut::<N>().0, slopes.len() / batch.len());
        for (sample, slopes) in batch.iter().zip(slopes.chunks(tiles)) {
            for (tile, slopes) in slopes.iter().enumerate() {
                if self.inputs.is_empty() {
                    add(simd, &mut gradient[tile], &slopes.of_outputs);
                }
                for &row in &sample.input_rows[self.inputs.clone()] {
                    add(
                        simd,
                        &mut gradient[(usize::from(row) - self.first_row) * tiles + tile],
                        &slopes.of_sums,
                    );
                }
            }
        }
    }

    /// Moves every weight against its gradient by one step of Adam, and clears the gradient.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, rate: f32) {
        let [weights, gradient, momentum, squares] = &mut self.blocks;
        let state = momentum.iter_mut().zip(squares.iter_mut());
        for ((weights, gradient), (momentum, squares)) in
            weights.iter_mut().zip(gradient.iter_mut()).zip(state)
        {
            let (mut w, mut m, mut s) =
                (weights.load(simd), momentum.load(simd), squares.load(simd));
            adam::descend(
                &mut w,
                [&mut m, &mut s],
                std::mem::take(gradient).load(simd),
                rate,
                1e-6,
            );
            (weights.0, momentum.0, squares.0) = (w.into(), m.into(), s.into());
        }
    }
}

/// The lower bound of each unit in a block: 0 for a ReLU, and none for the network's first unit,
/// which is linear.
#[inline(always)]
pub(super) fn relu_floors(block: usize) -> [f32; BLOCK] {
    let mut relu_floors = [0.0; BLOCK];
    relu_floors[0] = if block == 0 { f32::MIN } else { 0.0 };
    relu_floors
}

#[inline(always)]
fn add<S: Simd, const N: usize>(simd: S, sum: &mut [Block; N], other: &[Block; N]) {
    for block in 0..N {
        sum[block] = Block((sum[block].load(simd) + other[block].load(simd)).into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASIC: Inputs = Inputs::Board(InputSet::Basic);

    fn random_samples(model: &Model, count: usize, random: &mut Random) -> Vec<Sample> {
        let sample = |_| {
            let mut first = 0;
            let input_rows = model.inputs.table_sizes(model.height).map(|size| {
                first += size;
                first - 1 - random.below(size.into()) as u16
            });
            Sample { input_rows, target: random.normal() as f32 }
        };
        (0..count).map(sample).collect()
    }

    #[test]
    fn every_back_end_learns_the_same_weights() {
        let learn = |backend| {
            let random = &mut Random::new(2);
            let mut model = Model::new(BASIC, 6, 32, -3.0, random);
            let replay = random_samples(&model, 100, random);
            (0..20).for_each(|_| model.fit(&replay, 50, 0.01, 1.0, backend, random));
            model.weights.iter().map(|block| block.0).collect::<Vec<_>>()
        };
        assert_eq!(learn(Backend::SCALAR), learn(Backend::detect()));
    }

    #[test]
    fn the_size_of_a_tile_changes_no_gradient() {
        let random = &mut Random::new(4);
        let model = Model::new(BASIC, 6, 12 * BLOCK as u16, -3.0, random);
        let batch = random_samples(&model, PASS + 7, random);
        let momentum = |step: fn(&mut Model, &[&Sample], f32, f32, Level)| {
            let mut model = model.clone();
            step(&mut model, &Vec::from_iter(&batch), 0.01, 1.0, Level::new());
            model.momentum.iter().map(|block| block.0.map(f32::to_bits)).collect::<Vec<_>>()
        };
        let by_blocks = momentum(Model::step::<1>);
        assert!(by_blocks.iter().any(|&block| block != [0; BLOCK]));
        assert!(momentum(Model::step::<2>) == by_blocks);
        assert!(momentum(Model::step::<3>) == by_blocks);
        assert!(momentum(Model::step::<4>) == by_blocks);
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let random = &mut Random::new(3);
        let mut model = Model::new(BASIC, 6, 32, -3.0, random);
        let sample = Sample { target: -1e6, ..random_samples(&model, 1, random)[0] };
        let mut hidden = [[Block::default(); 2]];
        // The derivative of this loss is 1. A first step at no rate leaves a tenth of the gradient in the momentum.
        model.step::<2>(&[&sample], 0.0, 1.0, Level::new());
        dispatch!(Level::new(), simd => model.forward(simd, &sample, &mut hidden));
        // A step must not take a ReLU across zero, where it has no derivative.
        const STEP: f32 = 0.002;
        assert!(hidden[0].iter().flat_map(|block| block.0).all(|h| h == 0.0 || h.abs() > STEP));

        for (block, i) in (0..model.weights.len()).flat_map(|block| [(block, 0), (block, 5)]) {
            let weight = model.weights[block].0[i];
            let [above, below, _] = [STEP, -STEP, 0.0].map(|step| {
                model.weights[block].0[i] = weight + step;
                dispatch!(Level::new(), simd => model.forward(simd, &sample, &mut hidden))
            });
            let (slope, gradient) =
                ((above - below) / (2.0 * STEP), 10.0 * model.momentum[block].0[i]);
            assert!((slope - gradient).abs() < 2e-3, "{slope} is not {gradient} in block {block}");
        }
    }
}
