//! The value network in floating point, and its backpropagation.
//!
//! Every loop here works on blocks of [`BLOCK`] hidden units, element by element or in a fixed
//! order. The compiler vectorises the loops, and the results are the same with any instruction set.
//! A *tile* is a few neighbouring blocks of a row, which stay in registers together. Its size changes no
//! result.

use fearless_simd::dispatch;
use lanefall_engine::Backend;
use lanefall_engine::unstable::network::{BLOCK, InputSet};
use serde::{Deserialize, Serialize};

use super::actor::Sample;
use crate::random::Random;
use crate::train::methods::adam::{self, Adam};
use crate::train::methods::simd;

/// The number of samples that go forward before any of them goes backward. The processor can then work
/// on the next sample while it waits for the last sum of this one.
const PASS: usize = 64;

/// One number for each of [`BLOCK`] hidden units.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(64))]
pub(super) struct Block(pub [f32; BLOCK]);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Model {
    pub inputs: InputSet,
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
    pub fn new(inputs: InputSet, height: u8, width: u16, bias: f32, random: &mut Random) -> Self {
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
        self.gradient.resize(self.weights.len(), Block::default());
        let batch: Vec<Sample> = (0..batch).map(|_| replay[random.below(replay.len())]).collect();
        dispatch!(simd::level(backend), _ => {
            // With a whole row in one tile, the compiler knows the distance between rows.
            match self.blocks {
                2 => self.add_gradients::<2>(&batch, huber_delta, 1),
                3 => self.add_gradients::<3>(&batch, huber_delta, 1),
                4 => self.add_gradients::<4>(&batch, huber_delta, 1),
                blocks if blocks % 4 == 0 => self.add_gradients::<4>(&batch, huber_delta, blocks / 4),
                blocks => self.add_gradients::<1>(&batch, huber_delta, blocks),
            }
            self.descend(rate);
        });
    }

    /// Adds the gradient of each sample's loss to `self.gradient`, in the order of the samples. A row
    /// of weights is `tiles` tiles of `N` blocks.
    #[inline(always)]
    fn add_gradients<const N: usize>(&mut self, batch: &[Sample], huber_delta: f32, tiles: usize) {
        let mut hidden = vec![[Block::default(); N]; PASS * tiles];
        let mut errors = [0.0; PASS];
        for samples in batch.chunks(PASS) {
            for (index, sample) in samples.iter().enumerate() {
                let cost = self.forward(sample, &mut hidden[index * tiles..][..tiles]);
                errors[index] = (cost - sample.target).clamp(-huber_delta, huber_delta);
            }
            for (index, sample) in samples.iter().enumerate() {
                self.backward(sample, &hidden[index * tiles..][..tiles], errors[index]);
            }
        }
    }

    /// Returns the predicted cost of a sample, and leaves the hidden activations in `hidden`.
    #[inline(always)]
    fn forward<const N: usize>(&self, sample: &Sample, hidden: &mut [[Block; N]]) -> f32 {
        let (weights, tiles) = (self.weights.as_chunks::<N>().0, hidden.len());
        let outputs = &weights[weights.len() - tiles..];
        let mut products = [0.0; BLOCK];
        for (tile, (hidden, outputs)) in hidden.iter_mut().zip(outputs).enumerate() {
            // The even and the odd inputs are added up apart. Trained agents depend on that order.
            let (mut even, mut odd) = ([Block::default(); N], [Block::default(); N]);
            for pair in sample.input_rows.as_chunks::<2>().0 {
                add(&mut even, &weights[usize::from(pair[0]) * tiles + tile]);
                add(&mut odd, &weights[usize::from(pair[1]) * tiles + tile]);
            }
            for block in 0..N {
                let (floors, mut active) = (relu_floors(tile * N + block), [0.0; BLOCK]);
                for i in 0..BLOCK {
                    let sum = even[block].0[i] + odd[block].0[i];
                    active[i] = if sum > floors[i] { sum } else { floors[i] };
                    products[i] += active[i] * outputs[block].0[i];
                }
                hidden[block] = Block(active);
            }
        }
        self.bias + products.iter().sum::<f32>()
    }

    /// Adds one sample's gradient to `self.gradient`. `error` is the derivative of its loss.
    #[inline(always)]
    fn backward<const N: usize>(&mut self, sample: &Sample, hidden: &[[Block; N]], error: f32) {
        let (weights, tiles) = (self.weights.as_chunks::<N>().0, hidden.len());
        let (gradient, first_output) =
            (self.gradient.as_chunks_mut::<N>().0, weights.len() - tiles);
        for (tile, hidden) in hidden.iter().enumerate() {
            let (mut of_sums, mut of_outputs) = ([Block::default(); N], [Block::default(); N]);
            for block in 0..N {
                let (Block(active), Block(outputs)) =
                    (hidden[block], weights[first_output + tile][block]);
                let floors = relu_floors(tile * N + block);
                for i in 0..BLOCK {
                    of_sums[block].0[i] =
                        if active[i] > floors[i] { error * outputs[i] } else { 0.0 };
                    of_outputs[block].0[i] = error * active[i];
                }
            }
            add(&mut gradient[first_output + tile], &of_outputs);
            for &row in &sample.input_rows {
                add(&mut gradient[usize::from(row) * tiles + tile], &of_sums);
            }
        }
    }

    /// Moves every weight against its gradient by one step of Adam, and clears the gradient.
    #[inline(always)]
    fn descend(&mut self, rate: f32) {
        let rate = self.adam.step(rate);
        let state = self.momentum.iter_mut().zip(&mut self.squares);
        for ((weights, gradient), (momentum, squares)) in
            self.weights.iter_mut().zip(&mut self.gradient).zip(state)
        {
            let Block(gradient) = std::mem::take(gradient);
            let (mut w, mut m, mut s) = (weights.0, momentum.0, squares.0);
            for i in 0..BLOCK {
                adam::descend(&mut w[i], [&mut m[i], &mut s[i]], gradient[i], rate, 1e-6);
            }
            (weights.0, momentum.0, squares.0) = (w, m, s);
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
fn add<const N: usize>(sum: &mut [Block; N], other: &[Block; N]) {
    for block in 0..N {
        let (mut total, other) = (sum[block].0, &other[block].0);
        for i in 0..BLOCK {
            total[i] += other[i];
        }
        sum[block].0 = total;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_samples(model: &Model, count: usize, random: &mut Random) -> Vec<Sample> {
        let rows = model.layers().0.len() / model.blocks;
        let sample = |_| Sample {
            input_rows: std::array::from_fn(|_| random.below(rows) as u16),
            target: random.normal() as f32,
        };
        (0..count).map(sample).collect()
    }

    #[test]
    fn every_back_end_learns_the_same_weights() {
        let learn = |backend| {
            let random = &mut Random::new(2);
            let mut model = Model::new(InputSet::Basic, 6, 32, -3.0, random);
            let replay = random_samples(&model, 100, random);
            (0..20).for_each(|_| model.fit(&replay, 50, 0.01, 1.0, backend, random));
            model.weights.iter().map(|block| block.0).collect::<Vec<_>>()
        };
        assert_eq!(learn(Backend::SCALAR), learn(Backend::detect()));
    }

    #[test]
    fn the_size_of_a_tile_changes_no_gradient() {
        let random = &mut Random::new(4);
        let mut model = Model::new(InputSet::Basic, 6, 12 * BLOCK as u16, -3.0, random);
        model.gradient = vec![Block::default(); model.weights.len()];
        let batch = random_samples(&model, PASS + 7, random);
        let gradient = |add_gradients: fn(&mut Model, &[Sample], f32, usize), tiles| {
            let mut model = model.clone();
            add_gradients(&mut model, &batch, 1.0, tiles);
            model.gradient.iter().map(|block| block.0.map(f32::to_bits)).collect::<Vec<_>>()
        };
        let by_blocks = gradient(Model::add_gradients::<1>, 12);
        assert!(by_blocks.iter().any(|&block| block != [0; BLOCK]));
        assert!(gradient(Model::add_gradients::<2>, 6) == by_blocks);
        assert!(gradient(Model::add_gradients::<3>, 4) == by_blocks);
        assert!(gradient(Model::add_gradients::<4>, 3) == by_blocks);
    }

    #[test]
    fn the_gradient_agrees_with_finite_differences() {
        let random = &mut Random::new(3);
        let mut model = Model::new(InputSet::Basic, 6, 32, -3.0, random);
        let mut first = 0;
        let input_rows = InputSet::Basic.table_sizes(6).map(|size| {
            first += size;
            first - 1 - random.below(size.into()) as u16
        });
        let (sample, mut hidden) = (Sample { input_rows, target: 0.0 }, [[Block::default(); 2]]);
        model.gradient = vec![Block::default(); model.weights.len()];
        model.forward(&sample, &mut hidden);
        model.backward(&sample, &hidden, 1.0);
        // A step must not take a ReLU across zero, where it has no derivative.
        const STEP: f32 = 0.002;
        assert!(hidden[0].iter().flat_map(|block| block.0).all(|h| h == 0.0 || h.abs() > STEP));

        for (block, i) in (0..model.weights.len()).flat_map(|block| [(block, 0), (block, 5)]) {
            let weight = model.weights[block].0[i];
            let [above, below, _] = [STEP, -STEP, 0.0].map(|step| {
                model.weights[block].0[i] = weight + step;
                model.forward(&sample, &mut hidden)
            });
            let (slope, gradient) = ((above - below) / (2.0 * STEP), model.gradient[block].0[i]);
            assert!((slope - gradient).abs() < 2e-3, "{slope} is not {gradient} in block {block}");
        }
    }
}
