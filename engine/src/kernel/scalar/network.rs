//! Evaluates a value network on a few boards at once, with one lane.
//!
//! The boards result from different moves from one position, so they have much in common. The rows
//! that all of them select are added up once. The other rows are added input by input, not board by
//! board. A row that several boards select is then still in the cache, which matters where the tables
//! are in slow flash.
//!
//! ```text
//!            board 0  board 1  board 2
//! input 0    row  4   row  4   row  4     shared: added once, to the sum that every board starts from
//! input 1    row 13   row 12   row 13     added to each board's sum, from left to right
//! input 2    row 22   row 25   row 22     and then these
//! ```
//!
//! One 32-bit addition serves two hidden units. A word that holds the entries `low` and `high` is, with
//! the sign bit of `low` flipped, the number 2¹⁶ × `high` + `low` + 2¹⁵. Such numbers add up with no
//! regard for the boundary between the halves. Each unit's total fits an `i16`, as
//! [`check_sums`](HiddenLayer::check_sums) has made sure, so the two can be separated again at the end.

use crate::board::columns::Columns;
use crate::features::{LaneAfterstates, walled};
use crate::model::ValueNetwork;
use crate::model::value_network::hidden::HiddenLayer;
use crate::model::value_network::inputs::{BOARD_HEIGHT, INPUTS};
use crate::model::value_network::{BLOCK, Header};
use crate::simd::Scalar;

/// The most boards that are evaluated together.
pub(crate) const GROUP: usize = 8;

/// The rows that one pass over a sum adds. A Cortex-M0 has no registers for more.
const ROWS_PER_PASS: usize = 3;
const _: () = assert!(INPUTS.is_multiple_of(ROWS_PER_PASS));

/// The sign bit of the lower entry of a word.
const LOW_SIGN: u32 = 1 << 15;

/// The table row that each input of a board selects.
type Selected = [Scalar; INPUTS];

/// The words of one block of hidden units.
type Block<W> = [W; BLOCK / 2];

/// Two neighbouring entries of a row, as they are stored.
trait Word: Copy {
    fn get(self) -> u32;
}

impl Word for u32 {
    #[inline(always)]
    fn get(self) -> u32 {
        Self::from_le(self)
    }
}

impl Word for [u8; 4] {
    #[inline(always)]
    fn get(self) -> u32 {
        u32::from_le_bytes(self)
    }
}

/// Adds to `values` the network's value for each of from 1 to [`GROUP`] boards, none higher than the
/// network.
#[inline(never)]
pub(crate) fn add_values(boards: &[Columns], network: &ValueNetwork<'_>, values: &mut [i32]) {
    let mut selected = heapless::Vec::<_, GROUP>::new();
    selected.extend(boards.iter().map(|board| select_rows(board, &network.header)));
    add_values_of_rows(&selected, network.hidden(), values);
}

/// Does that for from 1 to [`GROUP`] boards whose rows have been `selected`.
#[inline(never)]
pub(crate) fn add_values_of_rows(
    selected: &[Selected],
    hidden: HiddenLayer<'_>,
    values: &mut [i32],
) {
    let (bytes, blocks) = (hidden.row_bytes(), usize::from(hidden.width) / BLOCK);
    // A Cortex-M0 reads an aligned word with one instruction, and any other with ten.
    let sums = match bytemuck::try_cast_slice::<u8, u32>(bytes) {
        Ok(words) if blocks % 4 == 0 => output_sums::<_, 4>(words, blocks / 4, selected),
        Ok(words) => output_sums::<_, 1>(words, blocks, selected),
        Err(_) => output_sums::<[u8; 4], 1>(bytes.as_chunks().0, blocks, selected),
    };
    for (value, sum) in values[..selected.len()].iter_mut().zip(sums) {
        *value += hidden.value_of_sum(sum);
    }
}

#[inline(never)]
fn select_rows(board: &Columns, header: &Header) -> Selected {
    let board = LaneAfterstates::of_boards(walled(&board.0.map(Scalar)), BOARD_HEIGHT);
    header.inputs.select_rows(&board, Scalar(header.height.into()))
}

/// The output sum of each board, from the `words` of all the network's rows. It takes a *strip* of `N`
/// blocks at a time, and a row has `per_row` strips.
#[inline(never)]
fn output_sums<W: Word, const N: usize>(
    words: &[W],
    per_row: usize,
    boards: &[Selected],
) -> [i32; GROUP] {
    let strips: &[[Block<W>; N]] = words.as_chunks().0.as_chunks().0;
    let (order, shared_count) = shared_inputs_first(boards);
    let (shared, varying) = order.as_chunks().0.split_at(shared_count / ROWS_PER_PASS);
    let mut sums = [0i32; GROUP];
    for strip in 0..per_row {
        let (floors, weights) = (&strips[strip], &strips[per_row + strip]);
        let tables = &strips[2 * per_row + strip..];
        let add = |accumulator: &mut _, board: &Selected, inputs: [u8; ROWS_PER_PASS]| {
            let row = |i: usize| &tables[board[usize::from(inputs[i])].0 as usize * per_row];
            add_rows(accumulator, row(0), row(1), row(2));
        };
        // This start makes up for the 2¹⁵ that each input will add.
        let mut start = [[(INPUTS as u32 * LOW_SIGN).wrapping_neg(); _]; N];
        for &inputs in shared {
            add(&mut start, &boards[0], inputs);
        }
        let mut accumulators = heapless::Vec::<_, GROUP>::new();
        accumulators.extend(boards.iter().map(|_| start));
        for &inputs in varying {
            for (accumulator, board) in accumulators.iter_mut().zip(boards) {
                add(accumulator, board, inputs);
            }
        }
        for (sum, accumulator) in sums.iter_mut().zip(&accumulators) {
            for block in 0..N {
                *sum =
                    sum.wrapping_add(output(&accumulator[block], &floors[block], &weights[block]));
            }
        }
    }
    sums
}

/// All the inputs, and how many select the same row on every board. These shared inputs come first.
#[inline(never)]
fn shared_inputs_first(boards: &[Selected]) -> ([u8; INPUTS], usize) {
    let (mut order, mut shared, mut varying) = ([0; INPUTS], 0, INPUTS);
    for (input, first) in boards[0].iter().enumerate() {
        if boards[1..].iter().all(|board| board[input].0 == first.0) {
            order[shared] = input as u8;
            shared += 1;
        } else {
            varying -= 1;
            order[varying] = input as u8;
        }
    }
    (order, shared)
}

// This is not inlined, so that its loop can use every register.
#[inline(never)]
fn add_rows<W: Word, const N: usize>(
    sums: &mut [Block<u32>; N],
    a: &[Block<W>; N],
    b: &[Block<W>; N],
    c: &[Block<W>; N],
) {
    // The blocks are spelt out, because the compiler would keep a loop over them.
    macro_rules! add_blocks {
        ($($block:literal)*) => {$(
            if let Some(sums) = sums.get_mut($block) {
                for (i, sum) in sums.iter_mut().enumerate() {
                    for row in [a, b, c] {
                        *sum = sum.wrapping_add(row[$block % N][i].get() ^ LOW_SIGN);
                    }
                }
            }
        )*};
    }
    add_blocks!(0 1 2 3);
}

/// Raises each unit of a block to at least its floor, and returns the dot product with the weights.
#[inline(never)]
fn output<W: Word>(sums: &Block<u32>, floors: &Block<W>, weights: &Block<W>) -> i32 {
    let halves = |word: u32| [i32::from(word as i16), word.cast_signed() >> 16];
    let mut output = 0i32;
    for (&sum, (floors, weights)) in sums.iter().zip(floors.iter().zip(weights)) {
        // A negative lower unit has borrowed 1 from the upper one, and adding 2¹⁵ gives that back.
        let units = [halves(sum)[0], halves(sum.wrapping_add(LOW_SIGN))[1]];
        for i in 0..2 {
            let active = units[i].max(halves(floors.get())[i]);
            output = output.wrapping_add(active * halves(weights.get())[i]);
        }
    }
    output
}
