//! Chooses the instruction set, and the kernel that suits the work.

use core::fmt;

#[cfg(feature = "simd")]
use fearless_simd::Level;

use crate::columns::Columns;
use crate::dense::{ButtonNetwork, Dense};
use crate::kernel::{self, Query, Values};
use crate::lanes::{MAX_LANES, Portable, Scalar};
#[cfg(feature = "simd")]
use crate::lanes::{Narrow, Vector};
use crate::linear::Linear;
use crate::network::Network;
use crate::{Move, Piece, Placement, Position};

/// An instruction set to evaluate with. All of them give exactly the same results.
///
/// ```
/// use lanefall_engine::Backend;
///
/// assert_eq!(Backend::SCALAR.name(), "scalar");
/// assert_eq!(Backend::available().next(), Some(Backend::detect()));
/// ```
#[derive(Clone, Copy)]
pub struct Backend(Kind);

#[derive(Clone, Copy)]
enum Kind {
    Scalar,
    #[cfg(all(feature = "simd", target_arch = "x86_64"))]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(all(feature = "simd", target_arch = "aarch64"))]
    Neon(fearless_simd::aarch64::Neon),
}

/// Evaluates `$vector` with `$simd` bound to the back end's token, or else `$scalar`.
macro_rules! dispatch {
    ($backend:expr, $simd:ident => $vector:expr, $scalar:expr) => {
        match $backend.0 {
            Kind::Scalar => $scalar,
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            Kind::Avx2($simd) => $vector,
            #[cfg(all(feature = "simd", target_arch = "aarch64"))]
            Kind::Neon($simd) => $vector,
        }
    };
}

/// With fewer boards than this, it is quicker to give each one all the lanes.
#[cfg(feature = "simd")]
const SMALLEST_BATCH: usize = 4;

impl Backend {
    /// Plain integers, one board at a time.
    pub const SCALAR: Self = Self(Kind::Scalar);

    /// The fastest back end of this processor. Without the `simd` feature that is the scalar one.
    pub fn detect() -> Self {
        Self::available().next().unwrap_or(Self::SCALAR)
    }

    /// Every back end of this processor, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let kinds = [
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            Level::new().as_avx2().map(Kind::Avx2),
            #[cfg(all(feature = "simd", target_arch = "aarch64"))]
            Level::new().as_neon().map(Kind::Neon),
            Some(Kind::Scalar),
        ];
        kinds.into_iter().flatten().map(Self)
    }

    /// `scalar`, `avx2` or `neon`.
    pub const fn name(self) -> &'static str {
        match self.0 {
            Kind::Scalar => "scalar",
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            Kind::Avx2(_) => "avx2",
            #[cfg(all(feature = "simd", target_arch = "aarch64"))]
            Kind::Neon(_) => "neon",
        }
    }

    /// The weighted sum of every drop of `piece` on one board, and the number of the first of the best
    /// unless they all lose.
    #[inline]
    pub(crate) fn values(
        self,
        query: Query<'_>,
        height: u8,
        piece: Piece,
        values: &mut Values,
    ) -> Option<usize> {
        dispatch!(
            self,
            simd => kernel::vector::values(simd, query, height, piece, values),
            kernel::scalar_values(query, height, piece, values)
        )
    }

    /// Whether [`replies`](Self::replies) can ask a value network about stacks of up to `stack` rows.
    #[inline]
    pub(crate) fn batches_networks(self, stack: u8, height: u8) -> bool {
        self != Self::SCALAR && stack.min(height) <= Columns::narrow_stack(height)
    }

    /// For each piece, the value of its best drop on each of at most [`MAX_LANES`] boards.
    pub(crate) fn replies(self, queries: &[Query<'_>], height: u8) -> [[i32; MAX_LANES]; 7] {
        let batched = dispatch!(
            self,
            simd => (queries.len() >= SMALLEST_BATCH || queries[0].evaluator.network().is_some())
                .then(|| kernel::vector::replies(simd, queries, height)),
            None
        );
        let mut best = batched.unwrap_or([[0; _]; _]);
        let mut values = [0; _];
        for (lane, &query) in queries.iter().enumerate() {
            if batched.is_none() || !query.columns.fits_narrow(height) {
                for (piece, best) in Piece::ALL.into_iter().zip(&mut best) {
                    let index = self.values(query, height, piece, &mut values);
                    best[lane] = values[index.unwrap_or(0)];
                }
            }
        }
        best
    }

    /// The value of every drop of `piece` on each of at most [`MAX_LANES`] boards of at most 16 rows.
    #[cfg(all(feature = "simd", feature = "unstable"))]
    pub(crate) fn values_each(
        self,
        queries: &[Query<'_>],
        height: u8,
        piece: Piece,
    ) -> [Values; MAX_LANES] {
        let mut values = [[0; _]; _];
        dispatch!(
            self,
            simd => kernel::values_each::<Narrow<_>>(Vector(simd), queries, height, piece, &mut values),
            for (query, values) in queries.chunks(1).zip(values.chunks_mut(1)) {
                kernel::values_each::<Scalar>(Portable, query, height, piece, values);
            }
        );
        values
    }

    /// The weighted board features of from 1 to [`MAX_LANES`] boards.
    pub(crate) fn board_values(
        self,
        boards: &[Columns],
        linear: Linear<'_>,
        height: u8,
    ) -> [i32; MAX_LANES] {
        let batched = dispatch!(self, simd => Some(kernel::board_values::<Narrow<_>>(Vector(simd), boards, linear, height)), None);
        let mut values = batched.unwrap_or([0; _]);
        for (value, board) in values.iter_mut().zip(boards) {
            if batched.is_none() || !board.fits_narrow(16) {
                *value = kernel::board_values::<Scalar>(Portable, &[*board], linear, height)[0];
            }
        }
        values
    }

    /// What a dense network makes of from 1 to [`MAX_LANES`] moves, and the boards that they leave.
    #[inline(never)]
    pub(crate) fn dense_values(
        self,
        moves: &[Move],
        boards: &[Columns],
        dense: &Dense<'_>,
        height: u8,
    ) -> [i32; MAX_LANES] {
        let mut inputs = [[0; _]; _];
        let batched = dispatch!(
            self,
            simd => {
                kernel::dense_inputs::<Narrow<_>>(Vector(simd), boards, dense, height, 0, &mut inputs);
                true
            },
            false
        );
        for (lane, board) in boards.iter().enumerate() {
            if !batched || !board.fits_narrow(16) {
                kernel::dense_inputs::<Scalar>(
                    Portable,
                    &[*board],
                    dense,
                    height,
                    lane,
                    &mut inputs,
                );
            }
        }
        dispatch!(self, simd => dense.values(Vector(simd), moves, &inputs), dense.values(Portable, moves, &inputs))
    }

    /// See [`ButtonNetwork::steer`].
    #[inline(never)]
    pub(crate) fn steer(
        self,
        network: &ButtonNetwork<'_>,
        position: &Position,
    ) -> Option<Placement> {
        dispatch!(self, simd => network.steer(Vector(simd), position), network.steer(Portable, position))
    }

    /// What a value network makes of from 1 to [`MAX_LANES`] boards, none higher than it.
    pub(crate) fn network_values(
        self,
        boards: &[Columns],
        network: &Network<'_>,
    ) -> [i32; MAX_LANES] {
        dispatch!(self, simd => kernel::network::values::<Narrow<_>>(Vector(simd), boards, network), {
            let mut values = [0; _];
            for (value, board) in values.iter_mut().zip(boards.chunks(1)) {
                *value = kernel::network::values::<Scalar>(Portable, board, network)[0];
            }
            values
        })
    }

    /// The rows that the inputs of a network of some height pick for each of such boards.
    #[cfg(all(feature = "simd", feature = "unstable"))]
    pub(crate) fn network_picks(
        self,
        boards: &[Columns],
        height: u8,
    ) -> crate::network::inputs::Picks {
        dispatch!(self, simd => kernel::network::picks_of::<Narrow<_>>(Vector(simd), boards, height), {
            let mut all = [[0; _]; _];
            for (lane, board) in boards.chunks(1).enumerate() {
                let own = kernel::network::picks_of::<Scalar>(Portable, board, height);
                all.iter_mut().zip(own).for_each(|(all, own)| all[lane] = own[0]);
            }
            all
        })
    }

    /// Plays the best drop of `piece` on the boards of some games, where a batch is the quicker way.
    #[cfg(all(feature = "simd", feature = "unstable"))]
    #[inline]
    pub(crate) fn play(
        self,
        queries: &[Query<'_>],
        height: u8,
        piece: Piece,
    ) -> Option<kernel::vector::Moved> {
        dispatch!(
            self,
            simd => (queries.len() >= SMALLEST_BATCH).then(|| kernel::vector::play(simd, queries, height, piece)),
            None
        )
    }
}

impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        core::mem::discriminant(&self.0) == core::mem::discriminant(&other.0)
    }
}

impl Eq for Backend {}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Backend").field(&self.name()).finish()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
