//! The value network: one hidden layer that is a sum of table rows, as in a chess engine's NNUE.
//!
//! Each of a board's [inputs](inputs) selects one row of that input's table. The rows are added up in an
//! accumulator of `i16`. The activation is a ReLU with the bias folded in: each unit is raised to at
//! least its *floor*. A dot product with the output weights, in `i32`, then gives the value.
//!
//! ```text
//! board ─► 30 inputs ─► 30 table rows ─► sum ─► max(sum, floors) ─► · output weights ─► value
//! ```
//!
//! A network comes with a weighted sum of features, its *filter*, which picks the few placements that
//! are worth the network's time. These are the parameters:
//!
//! ```text
//! offset  bytes
//!      0      1  the set of inputs: 1 or 2
//!      1      1  height, from 4 to 16
//!      2      2  width, a multiple of 16
//!      4      4  margin
//!      8      4  bias
//!     12      4  row cost
//!     16     16  the reward for clearing one, two, three and four rows
//!     32      4  the reward for each row of a T-spin
//!     36         rows of `width` × i16: the floors, the output weights, then each input's table
//!                then the filter, to the end
//! ```

mod header;
pub(crate) mod hidden;
pub(crate) mod inputs;

pub use header::Header;
pub use hidden::{BLOCK, OUTPUT_SHIFT};

use crate::ImageError;
use crate::model::Linear;
use hidden::{Entry, HiddenLayer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ValueNetwork<'a> {
    pub header: Header,
    rows: &'a [Entry],
    /// The weighted sum that makes the shortlist.
    pub filter: Linear<'a>,
}

impl<'a> ValueNetwork<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let (header, rest) = bytes.split_first_chunk().ok_or(ImageError::Malformed)?;
        let header = Header::from_bytes(header)?;
        let (rows, filter) = hidden::split_rows(rest, header.weight_rows(), header.width)?;
        Ok(Self { header, rows, filter: Linear::read(filter)? })
    }

    #[inline(always)]
    pub fn hidden(&self) -> HiddenLayer<'a> {
        HiddenLayer { width: self.header.width, bias: self.header.bias, rows: self.rows }
    }
}
