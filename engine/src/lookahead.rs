//! Expectimax: the best placement of each known piece, and the mean over those that are not known.
//!
//! Values are in units of 1 / [`ONE`], so means over uniform pieces are never rounded.

use crate::evaluator::{Branch, Branches, MAX_BRANCHES};
use crate::kernel::{Query, is_fatal};
use crate::lanes::MAX_LANES;
use crate::{Backend, Evaluator, Lookahead, Piece, Position, Search};

/// The sequences of pieces that the deepest search averages over.
pub(crate) const ONE: i64 = 7i64.pow(Search::MAX_DEPTH as u32 - 1);

/// What a lost game is worth, before it is multiplied by [`ONE`]. Living lines of play differ by
/// less than 2²⁹, so one lost sequence outweighs anything; and 32 times the product still fits.
const LOSS: i64 = -(1 << 43);

/// Runs some work on every branch of a slice, in whatever pieces and on whatever threads it likes.
pub type Fork<'a> = &'a dyn Fn(&mut [Branch], &(dyn Fn(&mut [Branch]) + Sync));

/// A [`Fork`] that stays on this thread.
pub(crate) fn in_place(branches: &mut [Branch], work: &(dyn Fn(&mut [Branch]) + Sync)) {
    work(branches);
}

/// A position in the tree.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub position: Position,
    /// The value of the moves that led here.
    pub reward: i32,
}

pub(crate) struct Searcher<'a> {
    pub evaluator: &'a Evaluator<'a>,
    pub search: Search,
    pub backend: Backend,
}

impl Searcher<'_> {
    /// Finds the placements within the beam, in tie order, and values them `depth` pieces deep.
    #[inline]
    pub fn expand(&self, node: &Node, depth: u8, fork: Fork<'_>, branches: &mut Branches) {
        self.evaluator.judge(self.backend, &node.position, branches);
        if depth == 1 {
            branches
                .iter_mut()
                .for_each(|branch| branch.value = (branch.value + i64::from(node.reward)) * ONE);
            return;
        }
        keep_best(
            branches,
            self.search.beam().map_or(MAX_BRANCHES, |beam| MAX_BRANCHES.min(beam.get().into())),
        );
        let is_batch = depth == 2 && self.has_batched_replies(&node.position);
        fork(branches, &|branches| match is_batch {
            true => self.value_in_batches(node, branches),
            false => self.value_by_search(node, branches, depth - 1),
        });
    }

    /// Whether the replies to a position's placements are unknown drops that the batch kernel judges.
    #[inline]
    fn has_batched_replies(&self, Position { columns, rules, preview, .. }: &Position) -> bool {
        let has_kernel = match self.evaluator.network() {
            Some(_) => self.backend.batches_networks(columns.stack() + 4, rules.height()),
            None => self.evaluator.has_drop_kernels(),
        };
        has_kernel && rules.is_plain() && !preview.holds_more_than(0)
    }

    /// The position after a branch, before the next piece is taken.
    #[inline(never)]
    fn child(&self, node: &Node, branch: &Branch) -> Node {
        let mut position = node.position;
        let reward = node.reward + self.evaluator.reward(position.play(branch.placement).0);
        Node { position, reward }
    }

    /// Values branches with one unknown piece to go. Siblings share a batch, one in each lane.
    #[inline(never)]
    fn value_in_batches(&self, node: &Node, branches: &mut [Branch]) {
        for branches in branches.chunks_mut(MAX_LANES) {
            let children: heapless::Vec<Node, MAX_LANES> =
                branches.iter().map(|branch| self.child(node, branch)).collect();
            let query = |child| Query { columns: child, evaluator: self.evaluator };
            let queries: heapless::Vec<_, MAX_LANES> =
                children.iter().map(|child| query(&child.position.columns)).collect();
            let best = self.backend.replies(&queries, node.position.rules.height());
            for (lane, (branch, child)) in branches.iter_mut().zip(&children).enumerate() {
                branch.value = self.expect(child, &mut |piece| match best[piece as usize][lane] {
                    value if is_fatal(value) => LOSS * ONE,
                    value => i64::from(child.reward + value) * ONE,
                });
            }
        }
    }

    /// Values branches with `depth` pieces to go.
    #[inline(never)]
    fn value_by_search(&self, node: &Node, branches: &mut [Branch], depth: u8) {
        for branch in branches {
            let mut child = self.child(node, branch);
            branch.value = match child.position.take_next() {
                true => self.best(&child, depth),
                false => self.expect(&child, &mut |piece| {
                    let mut dealt = child;
                    dealt.position.reveal(piece);
                    dealt.position.take_next();
                    self.best(&dealt, depth)
                }),
            };
        }
    }

    #[inline(never)]
    fn best(&self, node: &Node, depth: u8) -> i64 {
        let mut replies = heapless::Vec::<_, MAX_BRANCHES>::new();
        self.expand(node, depth, &in_place, &mut replies);
        replies.iter().fold(LOSS * ONE, |best, reply| best.max(reply.value))
    }

    /// The value of a position, from its value for each piece that can come next.
    #[inline(never)]
    fn expect(&self, node: &Node, value_of: &mut dyn FnMut(Piece) -> i64) -> i64 {
        let (mut sum, mut total, mut worst) = (0, 0, i64::MAX);
        for (piece, share) in Piece::ALL.into_iter().zip(node.position.odds.shares()) {
            if share > 0 {
                let value = value_of(piece);
                (sum, total, worst) =
                    (sum + value * i64::from(share), total + i64::from(share), worst.min(value));
            }
        }
        match self.search.lookahead() {
            Lookahead::Worst if losses(worst) == 0 => worst,
            Lookahead::Worst | Lookahead::Mean => sum / total,
        }
    }
}

/// The chance of losing that a value holds, in units of 1 / [`ONE`].
pub(crate) fn losses(value: i64) -> i64 {
    (value + LOSS / 2) / LOSS
}

/// Keeps the `count` best, and the earlier of equals, in their order.
#[inline(never)]
pub(crate) fn keep_best(branches: &mut Branches, count: usize) {
    // By insertion into a ranking of their places, which is short: no beam is wider than this.
    let mut best = heapless::Vec::<u8, MAX_BRANCHES>::new();
    if branches.len() <= count {
        return;
    }
    for (place, branch) in (0..=u8::MAX).zip(branches.iter()) {
        let rank = best.partition_point(|&kept| branches[usize::from(kept)].value >= branch.value);
        if rank < count {
            best.truncate(count - 1);
            let last = best[rank..]
                .iter_mut()
                .fold(place, |carried, own| core::mem::replace(own, carried));
            best.extend([last]);
        }
    }
    let mut places = 0..=u8::MAX;
    branches.retain(|_| places.next().is_some_and(|place| best.contains(&place)));
}
