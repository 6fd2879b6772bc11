//! Boards that an agent did not build itself.
//!
//! An agent that always starts on an empty board meets only its own stacks, and may learn weights that
//! fail on any other.

use lanefall_engine::{Board, WIDTH};

use crate::random::Random;

pub(crate) const FULL_ROW: u16 = (1 << WIDTH) - 1;

/// The board of a game, for rules whose board has `height` rows. Of any four games in a row, two have an
/// empty board, one a [clean] stack and one a [rough] one. No stack reaches into the top four rows.
pub(crate) fn for_game(index: u64, height: u8, random: &mut Random) -> Board {
    let mut rows = match index % 4 {
        1 => clean(random),
        3 => rough(random),
        _ => Vec::new(),
    };
    rows.truncate(usize::from(height) - 4);
    Board::from_rows(&rows).expect("no row is full")
}

/// A stack of 4 to 16 rows with a flat top, which lack only a well in any one column.
fn clean(random: &mut Random) -> Vec<u16> {
    let row = FULL_ROW ^ 1 << random.below(WIDTH);
    vec![row; 4 + random.below(13)]
}

/// A stack of up to 14 rows with an uneven top, in which some rows have a hole.
fn rough(random: &mut Random) -> Vec<u16> {
    let mut height = 2 + random.below(9);
    let heights: [usize; WIDTH] = std::array::from_fn(|_| {
        height = (height + random.below(5)).saturating_sub(2).min(14);
        height
    });
    let mut hole = random.below(WIDTH);
    let row = |y| {
        let row = (0..WIDTH).fold(0, |row, x| row | u16::from(heights[x] > y) << x);
        if random.below(3) == 0 {
            hole = random.below(WIDTH);
        }
        if row == FULL_ROW || random.below(4) == 0 && row.count_ones() > 4 {
            row & !(1 << hole)
        } else {
            row
        }
    };
    (0..14).map(row).collect()
}
