//! The value network of versus play. It has the [hidden layer](HiddenLayer) of any value network, and
//! [inputs](super::inputs) of its own.
//!
//! The network predicts what a board will still earn. A move earns its attack, less the cost of the frames that it
//! takes and of the height that it leaves. These are the parameters:
//!
//! ```text
//! offset  bytes
//!      0      4  width, a multiple of 16
//!      4      4  margin
//!      8      4  bias
//!     12      4  the reward for a row of attack
//!     16      4  the cost of a frame
//!     20      4  the cost of danger
//!     24         rows of `width` × i16: the floors, the output weights, then each input's table
//! ```

use super::inputs::TABLE_SIZES;
use crate::ImageError;
use crate::model::value_network::Header;
use crate::model::value_network::hidden::{self, Entry, HiddenLayer};

/// The height above which a stack is in danger, and the most rows of danger that count.
const SAFE_HEIGHT: u8 = 8;
const MOST_DANGER: u8 = 12;

/// The numbers in front of the rows of a network for versus play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersusHeader {
    /// The hidden units.
    pub width: u16,
    /// How far below the best weighted sum of terms a placement may be, and still be on the shortlist.
    pub margin: i32,
    /// Added to every value.
    pub bias: i32,
    /// Added for each row of attack.
    pub attack: i32,
    /// Subtracted for each frame of pressing buttons and of clearing lines.
    pub frame_cost: i32,
    /// Subtracted after each move, times the square of the stack's rows from the 9th to the 20th. Garbage may rise
    /// after any move, so of two lines of play that end alike, the one that clears sooner is better.
    pub danger_cost: i32,
}

impl VersusHeader {
    /// The size of a stored header, in bytes.
    pub const SIZE: usize = 24;

    /// The greatest `attack`, `frame_cost` and `danger_cost`.
    pub const MAX_REWARD: i32 = 1 << 18;

    /// The number of rows that follow the header.
    pub fn weight_rows() -> usize {
        hidden::row_count(&TABLE_SIZES)
    }

    /// What a move earns, if it leaves a stack of some `height`.
    #[inline]
    pub(crate) fn reward(&self, attack: u8, frames: u16, height: u8) -> i32 {
        let danger = i32::from(height.saturating_sub(SAFE_HEIGHT).min(MOST_DANGER));
        self.attack * i32::from(attack)
            - self.frame_cost * i32::from(frames)
            - self.danger_cost * danger * danger
    }

    /// Appends this header and the `rows` to `out`. The weights of the terms must follow.
    pub fn write(&self, rows: &[i16], out: &mut impl Extend<u8>) {
        let Self { width, margin, bias, attack, frame_cost, danger_cost } = *self;
        let numbers = [width.into(), margin, bias, attack, frame_cost, danger_cost];
        out.extend(numbers.into_iter().flat_map(i32::to_le_bytes));
        out.extend(rows.iter().flat_map(|entry| entry.to_le_bytes()));
    }

    fn from_bytes(bytes: &[u8; Self::SIZE]) -> Result<Self, ImageError> {
        let number = |index: usize| i32::from_le_bytes(bytes.as_chunks().0[index]);
        let width = u16::try_from(number(0)).ok().filter(|&width| hidden::is_width(width));
        let header = Self {
            width: width.ok_or(ImageError::Malformed)?,
            margin: number(1),
            bias: number(2),
            attack: number(3),
            frame_cost: number(4),
            danger_cost: number(5),
        };
        // These limits keep every value within ±2²⁸, which is the range of a linear evaluator.
        let is_small = header.bias.unsigned_abs() <= 1 << 24
            && (3..6).all(|index| (0..=Self::MAX_REWARD).contains(&number(index)));
        match ((0..=Header::MAX_MARGIN).contains(&header.margin), is_small) {
            (true, true) => Ok(header),
            (true, false) => Err(ImageError::Overflow),
            (false, _) => Err(ImageError::Malformed),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VersusNetwork<'a> {
    pub header: VersusHeader,
    rows: &'a [Entry],
}

impl<'a> VersusNetwork<'a> {
    /// Also returns the bytes that follow the network.
    pub fn read(bytes: &'a [u8]) -> Result<(Self, &'a [u8]), ImageError> {
        let (header, rest) = bytes.split_first_chunk().ok_or(ImageError::Malformed)?;
        let header = VersusHeader::from_bytes(header)?;
        let (rows, rest) = hidden::split_rows(rest, VersusHeader::weight_rows(), header.width)?;
        Ok((Self { header, rows }, rest))
    }

    #[inline(always)]
    pub fn hidden(&self) -> HiddenLayer<'a> {
        HiddenLayer { width: self.header.width, bias: self.header.bias, rows: self.rows }
    }
}
