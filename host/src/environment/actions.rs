//! Numbers the placements of a position as actions.
//!
//! ```text
//! 0 to 39         the straight drops of the current piece: column × 4 + turns
//! 40 more         with a hold: those of the piece that it swaps in
//! as many again   with tucks: every other placement, in tie order
//! ```
//!
//! The drops have the numbers that Tetris-Gymnasium's grouped actions give them. `turns` counts quarter
//! turns anticlockwise, and `column` is that of the middle of the square in which the piece turns. So
//! several actions make the same drop of an I, O, S or Z, and some make none.

use std::sync::LazyLock;

use lanefall_engine::unstable::environment::{
    Columns, columns, hold_alternative, straight_drop, survives,
};
use lanefall_engine::unstable::set_bits;
use lanefall_engine::unstable::{MAX_DROPS, column_heights};
use lanefall_engine::{Piece, Placement, Position, RuleSet, Rules, WIDTH};

/// The number of actions for the straight drops of one piece.
pub(super) const DROP_ACTIONS: usize = 4 * WIDTH;

/// The number of actions under some rules.
pub(super) fn action_count(rules: Rules) -> usize {
    drop_action_count(rules) * (1 + usize::from(rules.has_tucks()))
}

fn drop_action_count(rules: Rules) -> usize {
    DROP_ACTIONS * (1 + usize::from(rules.has_hold()))
}

/// Converts between the actions of one piece and the indices of its drops in tie order.
pub(super) struct Numbering {
    /// The drop that each action makes. It is 0 for an action that makes none.
    pub drop_of: [u8; DROP_ACTIONS],
    /// For each drop, a bit for each action that makes it.
    pub actions_of: [u64; MAX_DROPS],
    /// A bit for each action that makes a drop.
    pub all: u64,
    /// The shape of each drop.
    pub outlines: Vec<Outline>,
    /// For each column, and each number of free rows above it, a bit for each action whose drop then reaches above the top.
    too_high: [[u64; 5]; WIDTH],
    /// The drop with each rotation and leftmost column.
    drop_at: [[u8; WIDTH]; 4],
}

/// The cells of a drop on the empty board. These find where it lands quicker than the engine makes a placement.
#[derive(Clone, Copy)]
pub(super) struct Outline {
    /// Each cell, as `[x, y]`.
    pub cells: [[u8; 2]; 4],
}

impl Outline {
    /// The rows by which a stack with these `heights` raises the drop.
    #[inline]
    pub fn lift(&self, heights: &[u8; WIDTH]) -> u8 {
        let under = |[x, y]: [u8; 2]| heights[usize::from(x)].saturating_sub(y);
        self.cells.into_iter().map(under).fold(0, u8::max)
    }
}

impl Numbering {
    pub fn of(piece: Piece) -> &'static Self {
        static ALL: LazyLock<[Numbering; 7]> = LazyLock::new(|| Piece::ALL.map(Numbering::new));
        &ALL[piece as usize]
    }

    fn new(piece: Piece) -> Self {
        // How far the piece reaches to the left of the action's column, after each number of turns.
        let reach = match piece {
            Piece::I => [2, 1, 2, 0],
            Piece::O => [1; 4],
            _ => [1, 1, 1, 0],
        };
        let drop = |index| straight_drop(&Columns::default(), piece, index);
        let rotations = usize::from(drop(piece.drop_count() - 1).rotation()) + 1;
        let outline = |index| Outline { cells: drop(index).cells() };
        let (outlines, drop_at) = ((0..piece.drop_count()).map(outline).collect(), [[0; _]; _]);
        let mut this = Self {
            drop_of: [0; _],
            actions_of: [0; _],
            all: 0,
            outlines,
            too_high: [[0; _]; _],
            drop_at,
        };
        for index in 0..piece.drop_count() {
            let [rotation, left] = [drop(index).rotation(), drop(index).column()].map(usize::from);
            this.drop_at[rotation][left] = index as u8;
            for turns in (0..4).filter(|turns| (4 - turns) % rotations == rotation) {
                let action = 4 * (left + reach[turns]) + turns;
                if action < DROP_ACTIONS {
                    this.drop_of[action] = index as u8;
                    this.actions_of[index] |= 1 << action;
                    this.all |= 1 << action;
                }
            }
            let cells = drop(index).cells().map(|cell| cell.map(usize::from));
            let rows = cells.iter().fold(0, |rows, cell| rows.max(cell[1] + 1));
            for [x, y] in cells {
                this.too_high[x][..rows - y]
                    .iter_mut()
                    .for_each(|actions| *actions |= this.actions_of[index]);
            }
        }
        this
    }
}

/// The straight drop with the piece, the rotation and the column of a placement, and its index.
pub(super) fn drop_like(position: &Position, placement: Placement) -> (Placement, usize) {
    let drops = &Numbering::of(placement.piece()).drop_at[usize::from(placement.rotation())];
    let index = drops[usize::from(placement.column())].into();
    (straight_drop(columns(position), placement.piece(), index), index)
}

/// The current piece, and the one that hold would swap in.
pub(super) fn pieces(position: &Position) -> [Option<Piece>; 2] {
    [Some(position.piece()), hold_alternative(position)]
}

/// The legal actions of a position. The methods must be given the position that it was made for.
#[derive(Clone, Debug, Default)]
pub(super) struct Legal {
    /// For each of the [`pieces`], a bit for each of its legal drops' actions.
    pub drops: [u64; 2],
    /// The placements that no straight drop makes.
    tucks: Vec<Placement>,
}

impl Legal {
    pub fn of(position: &Position) -> Self {
        let (rules, mut legal) = (position.rules(), Self::default());
        if rules.set().has_buttons() {
            for placement in position.placements() {
                match drop_actions(position, placement) {
                    Some((nth, actions)) => legal.drops[nth] |= actions,
                    None => legal.tucks.push(placement),
                }
            }
            legal.tucks.truncate(action_count(rules) - drop_action_count(rules));
            return legal;
        }
        let free_rows =
            column_heights(position).map(|stack| rules.height().saturating_sub(stack).min(4));
        for (drops, piece) in legal.drops.iter_mut().zip(pieces(position)) {
            let Some(piece) = piece else { continue };
            let numbering = Numbering::of(piece);
            let by_column = numbering.too_high.iter().zip(free_rows);
            *drops = by_column.fold(numbering.all, |drops, (too_high, free)| {
                drops & !too_high[usize::from(free)]
            });
            // Under other rules, a drop above the top may clear enough rows to survive.
            if rules.set() != RuleSet::Classic && *drops != numbering.all {
                for (index, actions) in
                    numbering.actions_of[..piece.drop_count()].iter().enumerate()
                {
                    if *drops & actions == 0
                        && survives(position, straight_drop(columns(position), piece, index))
                    {
                        *drops |= actions;
                    }
                }
            }
        }
        legal
    }

    pub fn is_empty(&self) -> bool {
        self.drops == [0; 2] && self.tucks.is_empty()
    }

    /// The placement that an action makes, if it is legal.
    pub fn placement(&self, position: &Position, action: usize) -> Option<Placement> {
        if let Some(tuck) = action.checked_sub(drop_action_count(position.rules())) {
            return self.tucks.get(tuck).copied();
        }
        let (nth, action) = (action / DROP_ACTIONS, action % DROP_ACTIONS);
        let piece = pieces(position)[nth].filter(|_| self.drops[nth] >> action & 1 == 1)?;
        Some(straight_drop(columns(position), piece, Numbering::of(piece).drop_of[action].into()))
    }

    /// Each legal action, with its placement.
    pub fn iter(&self, position: &Position) -> impl Iterator<Item = (usize, Placement)> {
        (0..drop_action_count(position.rules()) + self.tucks.len())
            .filter_map(move |action| Some((action, self.placement(position, action)?)))
    }

    /// The first action that makes a legal placement. There is none for a tuck that found no room.
    pub fn action(&self, position: &Position, placement: Placement) -> Option<usize> {
        self.actions(position, placement).next()
    }

    /// All the actions that make a legal placement. A drop may have several, because some turns give the same shape.
    pub fn actions(
        &self,
        position: &Position,
        placement: Placement,
    ) -> impl Iterator<Item = usize> {
        let (first, bits) = match drop_actions(position, placement) {
            Some((nth, actions)) => (nth * DROP_ACTIONS, actions),
            None => (self.tucks.iter().position(|&tuck| tuck == placement))
                .map_or((0, 0), |tuck| (drop_action_count(position.rules()) + tuck, 1)),
        };
        set_bits(bits).map(move |bit| first + bit)
    }

    /// Sets the legal actions to 1 in a `mask` of zeros, which has an entry for each action.
    pub fn mark(&self, rules: Rules, mask: &mut [i8]) {
        let (drops, tucks) = mask.split_at_mut(drop_action_count(rules));
        for (mask, bits) in drops.chunks_mut(DROP_ACTIONS).zip(self.drops) {
            for (eight, byte) in mask.as_chunks_mut::<8>().0.iter_mut().zip(bits.to_le_bytes()) {
                // The product repeats the byte eight times. Each copy keeps one bit, which the sum
                // carries to the top of its byte.
                let bits = (u64::from(byte) * 0x0101_0101_0101_0101) & 0x8040_2010_0804_0201;
                let ones = (bits + 0x7f7f_7f7f_7f7f_7f7f) >> 7 & 0x0101_0101_0101_0101;
                *eight = ones.to_le_bytes().map(u8::cast_signed);
            }
        }
        tucks[..self.tucks.len()].fill(1);
    }
}

/// If a placement is a straight drop: which of the [`pieces`] it places, and a bit for each of its actions.
fn drop_actions(position: &Position, placement: Placement) -> Option<(usize, u64)> {
    let (drop, index) = drop_like(position, placement);
    let nth = usize::from(placement.piece() != position.piece());
    (drop == placement).then(|| (nth, Numbering::of(placement.piece()).actions_of[index]))
}
