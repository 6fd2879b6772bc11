//! The network of neuroevolution: the cells go in, and buttons come out, a tick at a time.
//!
//! Its parameters are the layers alone. Input `10 y + x` is −1 for a locked cell and 1 for a cell of
//! the falling piece. An output above zero presses its button.

use super::layers::{BLOCK, BlockSums, Layer, Layers, MAX_WIDTH, Units};
use crate::game::input::{Buttons, Controller};
use crate::simd::{Isa, Portable};
use crate::{ImageError, Placement, Position, WIDTH};

const ROWS: usize = 20;

/// The inputs of a network that presses buttons.
pub const CELLS: usize = ROWS * WIDTH;

/// The button of each of its outputs.
pub const BUTTONS: [Buttons; 4] =
    [Buttons::RIGHT, Buttons::DOWN, Buttons::LEFT, Buttons::CLOCKWISE];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ButtonNetwork<'a>(Layers<'a>);

impl<'a> ButtonNetwork<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        Layers::read(CELLS, BUTTONS.len(), bytes).map(|(layers, _)| Self(layers))
    }

    pub fn is_safe(&self) -> bool {
        self.0.is_safe(1)
    }

    /// Lets the network press buttons until the current piece locks. Returns the placement, or `None`
    /// if that loses. The rules must be NES rules, whose gravity makes every piece lock.
    #[inline(always)]
    pub fn steer(&self, isa: impl Isa, position: &Position) -> Option<Placement> {
        let mut hidden = self.0;
        let first = hidden.next()?;
        isa.vectorize(
            #[inline(always)]
            || {
                let mut locked = [[0; _]; MAX_WIDTH / BLOCK];
                let mut scratch = [[0; _]; 2];
                let locked = &mut locked[..first.biases.len()];
                sum_locked(isa, &first, position, locked);
                Controller::steer(
                    position,
                    #[inline(always)]
                    |place| {
                        add_falling(isa, &first, locked, place, &mut scratch[0]);
                        pressed(hidden.outputs(isa, &mut scratch))
                    },
                )
            },
        )
    }

    /// The buttons for a single frame, on which the piece is at `place`.
    pub fn on_one_frame(&self, position: &Position, place: Placement) -> Option<Buttons> {
        let mut hidden = self.0;
        let first = hidden.next()?;
        let (mut locked, mut scratch) = ([[0; _]; MAX_WIDTH / BLOCK], [[0; _]; 2]);
        let locked = &mut locked[..first.biases.len()];
        sum_locked(Portable, &first, position, locked);
        add_falling(Portable, &first, locked, place, &mut scratch[0]);
        Some(pressed(hidden.outputs(Portable, &mut scratch)))
    }
}

/// The buttons whose outputs are above zero.
#[inline(always)]
fn pressed(outputs: BlockSums) -> Buttons {
    let pressed = BUTTONS.iter().zip(outputs).filter(|(_, output)| *output > 0);
    pressed.fold(Buttons::NONE, |all, (&one, _)| all | one)
}

/// The first layer's accumulators for the locked cells alone. They do not change while a piece falls.
#[inline(always)]
fn sum_locked(isa: impl Isa, first: &Layer<'_>, position: &Position, sums: &mut [BlockSums]) {
    first.load_biases(0, sums);
    let mut rows = first.weights;
    for y in 0..position.columns.max_height().min(ROWS as u8) {
        for columns in position.columns.0.as_chunks::<2>().0 {
            let pair = columns.map(|column| ((column << y) as i32 >> 31) as i16);
            for (sums, weights) in sums.iter_mut().zip(rows) {
                isa.add_pairs(sums, weights, pair);
            }
            rows = &rows[sums.len()..];
        }
    }
}

/// Adds the falling piece to the accumulators of the locked cells, and gives the first layer's
/// activations. Cells above the top of the board are not inputs.
#[inline(always)]
fn add_falling(
    isa: impl Isa,
    first: &Layer<'_>,
    locked: &[BlockSums],
    place: Placement,
    units: &mut Units,
) {
    let cells = place.cells().map(|[x, y]| usize::from(y) * WIDTH + usize::from(x));
    for (block, (&(mut sums), units)) in locked.iter().zip(units.as_chunks_mut().0).enumerate() {
        for cell in cells {
            if let Some(weights) = first.weights.get(cell / 2 * locked.len() + block) {
                isa.add_pairs(&mut sums, weights, [1 - cell as i16 % 2, cell as i16 % 2]);
            }
        }
        first.relu(sums, units);
    }
}
