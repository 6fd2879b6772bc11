//! The form that every board feature has: a fold over windows of adjacent columns.
//!
//! A feature gives a *term* for each window of one, two or three columns, and the terms are added up
//! or joined by a bitwise or. For example, `bumpiness` adds up the step in each window of two:
//!
//! ```text
//! heights   3   3   5   4   4   …
//! terms       0   2   1   0   …
//!                 ╰───┴───╯  a piece on the third and fourth columns changes only these
//! ```
//!
//! A piece changes only the windows that overlap it. So the kernels can reuse the other terms from
//! the board before the move, without knowing which feature they compute.

use core::ops::Range;

use super::{Column, Landing};
use crate::WIDTH;
use crate::simd::Lanes;

/// The number of wall columns on each side of [`WalledColumns`]. With two, a window of three columns
/// that includes a real column never goes past the end of the array.
pub(crate) const WALLS: usize = 2;

/// The columns of each lane's board, between walls.
pub(crate) type WalledColumns<L> = [Column<L>; WIDTH + 2 * WALLS];

/// Which windows a feature visits.
pub(crate) struct Windows {
    /// The columns in a window.
    pub size: usize,
    /// Bit `i` is set if a window starts at index `i` of [`WalledColumns`].
    pub starts: u32,
}

impl Windows {
    const fn between(first: usize, end: usize, size: usize) -> Self {
        Self { size, starts: (1 << (end + 1 - size)) - (1 << first) }
    }

    /// Every window of real columns.
    pub const fn columns(size: usize) -> Self {
        Self::between(WALLS, WALLS + WIDTH, size)
    }

    /// Every window, with the two walls counted as columns.
    pub const fn walled(size: usize) -> Self {
        Self::between(WALLS - 1, WALLS + WIDTH + 1, size)
    }

    /// Every window of columns that does not reach a wall.
    pub const fn inner(size: usize) -> Self {
        Self::between(WALLS + 1, WALLS + WIDTH - 1, size)
    }

    /// The two windows of columns that reach a wall.
    pub const fn edges(size: usize) -> Self {
        Self { size, starts: Self::columns(size).starts & !Self::inner(size).starts }
    }

    /// Whether they include every window of real columns.
    pub const fn covers_board(&self) -> bool {
        Self::columns(self.size).starts & !self.starts == 0
    }

    /// The indices from where the first window starts to where the last one does.
    #[inline(always)]
    pub const fn span(&self) -> Range<usize> {
        self.starts.trailing_zeros() as usize..(u32::BITS - self.starts.leading_zeros()) as usize
    }

    /// Whether a window starts at an index.
    #[inline(always)]
    pub const fn has(&self, start: usize) -> bool {
        self.starts >> start & 1 == 1
    }
}

/// How the terms of a feature's windows combine.
pub(crate) enum Fold {
    /// Adds them.
    Sum,
    /// Counts the bits that are set in any of them.
    Union,
}

/// What a piece puts on top of one column.
#[derive(Clone, Copy)]
pub(crate) struct Cover<L> {
    /// The number of empty cells between the top of the column and the piece.
    pub gap: L,
    /// The number of the piece's cells in this column.
    pub thickness: L,
}

/// A board feature. The `features!` macro writes the implementations.
pub(crate) trait BoardFeature {
    const WINDOWS: Windows;
    const FOLD: Fold;
    /// Whether the feature has a [`change`](Self::change).
    const HAS_CHANGE: bool = false;

    /// The term of the window that begins with these columns.
    fn term<L: Lanes>(window: [Column<L>; 3]) -> L;

    /// The term of a window of one column, once a piece has landed on it. A feature overrides
    /// this where its term `before` and the `cover` give that more cheaply than the new `column`.
    #[inline(always)]
    fn covered<L: Lanes>(column: Column<L>, _before: L, _cover: Cover<L>) -> L {
        Self::term([column; 3])
    }

    /// What a piece more than one column wide adds to the join of all terms, if it clears nothing.
    /// A feature defines this where it is cheaper than the terms of the windows under the piece.
    #[inline(always)]
    fn change<L: Lanes>(_landing: Landing<'_, L, impl Fn(usize) -> L + Copy>) -> L {
        unreachable!("only a feature that has a change is asked for it")
    }

    /// Turns the result of the fold into the feature, on a board of `height` rows.
    #[inline(always)]
    fn adjust<L: Lanes>(total: L, _height: L) -> L {
        total
    }

    /// Combines two terms, as [`FOLD`](Self::FOLD) says.
    #[inline(always)]
    fn join<L: Lanes>(a: L, b: L) -> L {
        match Self::FOLD {
            Fold::Sum => a + b,
            Fold::Union => a | b,
        }
    }

    /// The value of the feature, given the result of joining all its terms.
    #[inline(always)]
    fn finish<L: Lanes>(joined: L, height: L) -> L {
        match Self::FOLD {
            Fold::Sum => Self::adjust(joined, height),
            Fold::Union => Self::adjust(joined.count_ones(), height),
        }
    }

    /// The term of the window that starts at an index within the [span](Windows::span), or 0 if the
    /// feature has no window there.
    #[inline(always)]
    fn term_at<L: Lanes>(columns: &WalledColumns<L>, start: usize) -> L {
        match const { Self::WINDOWS.covers_board() } || Self::WINDOWS.has(start) {
            true => Self::term([columns[start], columns[start + 1], columns[start + 2]]),
            false => columns[0].height.constant(0),
        }
    }

    /// The feature of a whole board.
    #[inline(always)]
    fn of<L: Lanes>(columns: &WalledColumns<L>, height: L) -> L {
        let mut joined = height.constant(0);
        for start in Self::WINDOWS.span() {
            joined = Self::join(joined, Self::term_at(columns, start));
        }
        Self::finish(joined, height)
    }
}

/// A fold that is one of the features in the table.
pub(crate) trait NamedFeature: BoardFeature {
    const FEATURE: crate::Feature;
}

/// Code that is generic over a [`BoardFeature`], for a feature that is known only at run time.
/// [`Feature::accept`](crate::Feature::accept) calls it with the right type.
pub(crate) trait Visitor {
    type Output;

    fn visit<F: NamedFeature>(self) -> Self::Output;
}
