//! Expectimax over straight drops.
//!
//! Means are kept as sums, so nothing is rounded: with `n` unknown pieces to come, a value is 7ⁿ
//! times the mean.

use crate::columns::Columns;
use crate::kernel::is_fatal;
use crate::lanes::MAX_LANES;
use crate::shape::MAX_DROPS;
use crate::{Agent, Piece, Placement, Unknown};

/// What one lost line of play adds to a sum. Living lines differ by less than 2²⁸ and a sum has
/// at most 7⁵ < 2¹⁵ of them, so one more loss outweighs anything; and 7⁵ losses still fit.
const LOSS: i64 = -(1 << 44);

/// A placement that does not lose at once, and the value of the play that follows it.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub(crate) placement: Placement,
    pub(crate) value: i64,
}

pub(crate) type Branches = heapless::Vec<Branch, MAX_DROPS>;

/// Runs some work on every branch of a slice, in whatever pieces and on whatever threads it likes.
pub type Fork<'a> = &'a dyn Fn(&mut [Branch], &(dyn Fn(&mut [Branch]) + Sync));

/// A [`Fork`] that stays on this thread.
pub(crate) fn in_place(branches: &mut [Branch], work: &(dyn Fn(&mut [Branch]) + Sync)) {
    work(branches);
}

/// A board in the tree.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub columns: Columns,
    /// The value of the moves that led here.
    pub reward: i32,
}

#[derive(Clone, Copy)]
pub(crate) struct Lookahead<'a> {
    pub agent: &'a Agent<'a>,
    pub height: u8,
}

impl Lookahead<'_> {
    /// The placements of `piece` within the beam, in tie order, valued `depth` pieces deep.
    pub fn branches(self, node: &Node, piece: Piece, depth: u8, fork: Fork<'_>) -> Branches {
        let mut branches = self.greedy(node, piece);
        if depth > 1 {
            if let Some(beam) = self.agent.search.beam() {
                keep_best(&mut branches, beam.get().into());
            }
            fork(&mut branches, &|branches| match depth {
                2 => self.value_by_last_piece(node, branches),
                _ => self.value_by_search(node, branches, depth - 1),
            });
        }
        branches
    }

    fn greedy(self, node: &Node, piece: Piece) -> Branches {
        let values =
            self.agent.evaluator.values(self.agent.backend, &node.columns, self.height, piece);
        let living = (0..piece.drop_count()).filter(|&index| !is_fatal(values[index]));
        living
            .map(|index| Branch {
                placement: node.columns.drop(piece, index),
                value: (node.reward + values[index]).into(),
            })
            .collect()
    }

    fn child(self, node: &Node, placement: Placement) -> Node {
        let mut columns = node.columns;
        let reward = node.reward + self.agent.evaluator.reward(columns.lock(placement));
        Node { columns, reward }
    }

    /// Values branches with one piece to go. Siblings share a batch, one in each lane.
    fn value_by_last_piece(self, node: &Node, branches: &mut [Branch]) {
        for branches in branches.chunks_mut(MAX_LANES) {
            let children: heapless::Vec<Node, MAX_LANES> =
                branches.iter().map(|branch| self.child(node, branch.placement)).collect();
            let boards = children.iter().map(|child| &child.columns);
            let best = self.agent.evaluator.replies(self.agent.backend, boards, self.height);
            for (lane, (branch, child)) in branches.iter_mut().zip(&children).enumerate() {
                branch.value = self.combine(best.each_ref().map(|best| match best[lane] {
                    value if is_fatal(value) => LOSS,
                    value => (child.reward + value).into(),
                }));
            }
        }
    }

    /// Values branches with `depth` pieces to go.
    fn value_by_search(self, node: &Node, branches: &mut [Branch], depth: u8) {
        for branch in branches {
            let child = self.child(node, branch.placement);
            branch.value = self.combine(Piece::ALL.map(|piece| {
                let replies = self.branches(&child, piece, depth, &in_place);
                replies.iter().map(|reply| reply.value).max().unwrap_or(LOSS * lines_of_play(depth))
            }));
        }
    }

    /// The value of a board, from its value for each next piece.
    fn combine(self, values: [i64; 7]) -> i64 {
        let worst = values.into_iter().fold(i64::MAX, i64::min);
        match self.agent.search.unknown() {
            Unknown::Worst if losses(worst) == 0 => 7 * worst,
            Unknown::Worst | Unknown::Mean => values.into_iter().sum(),
        }
    }
}

/// How many sequences of pieces a value at `depth` sums over.
pub(crate) fn lines_of_play(depth: u8) -> i64 {
    7i64.pow(u32::from(depth) - 1)
}

/// How many of the lines of play in a value are lost.
pub(crate) fn losses(value: i64) -> i64 {
    (value + LOSS / 2) / LOSS
}

/// Keeps the `count` best, and the earlier of equals, in their order.
fn keep_best(branches: &mut Branches, count: usize) {
    while branches.len() > count {
        let worst = (0..branches.len()).rev().min_by_key(|&index| branches[index].value);
        branches.remove(worst.unwrap_or(0));
    }
}
