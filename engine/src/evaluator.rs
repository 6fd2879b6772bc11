//! What gives placements their values, whatever its kind.

use core::cmp::Reverse;

use crate::columns::Columns;
use crate::kernel::{Query, is_fatal};
use crate::lanes::MAX_LANES;
use crate::learned::Learned;
use crate::linear::Linear;
use crate::network;
use crate::reach::Reach;
use crate::shape::MAX_DROPS;
use crate::{Backend, Move, Piece, Placement, Position, RuleSet, Rules};

/// A placement that does not lose at once, and its value.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub(crate) placement: Placement,
    pub(crate) value: i64,
}

/// Branches in tie order. If there is no room for them all, the worst make way.
pub(crate) type Branches = heapless::VecView<Branch>;

/// The room that a search has for the branches of a position: enough for the drops of two pieces.
pub(crate) const MAX_BRANCHES: usize = 2 * MAX_DROPS;

/// Gives each placement a value: a weighted sum of features, a network or a regression. It borrows
/// its parameters, so they can stay in flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Evaluator<'a> {
    /// All of a linear evaluator, or what shortlists for a value network.
    pub(crate) linear: Linear<'a>,
    pub(crate) learned: Option<Learned<'a>>,
    /// As an image holds them.
    pub(crate) parameters: &'a [u8],
}

impl Evaluator<'_> {
    /// Whether the kernels for classic drops can judge for it.
    #[inline]
    pub(crate) fn has_drop_kernels(&self) -> bool {
        matches!(self.learned, None | Some(Learned::Network(_)))
    }

    /// Whether it can play by some rules.
    pub(crate) fn suits(&self, rules: Rules) -> bool {
        !matches!(self.learned, Some(Learned::Buttons(_)))
            || rules.set() == RuleSet::Nes && rules.has_tucks()
    }

    /// The first of the best classic drops of the piece in hand, unless they all lose.
    #[inline]
    pub(crate) fn choose_drop(&self, backend: Backend, position: &Position) -> Option<Placement> {
        let (Position { columns, rules, piece, .. }, mut values) = (position, [0; _]);
        let best = backend.values(
            Query { columns, evaluator: self },
            rules.height(),
            *piece,
            &mut values,
        )?;
        match self.network() {
            None => Some(columns.drop(*piece, best)),
            Some(network) => network::choose_drop(
                backend,
                network,
                position,
                &values[..piece.drop_count()],
                values[best],
            ),
        }
    }

    /// Adds every placement of a position, under any rules, to `branches`. A network that presses
    /// buttons knows only the one that it makes.
    #[inline(never)]
    pub(crate) fn judge(&self, backend: Backend, position: &Position, branches: &mut Branches) {
        if let Some(Learned::Buttons(network)) = &self.learned {
            let steered =
                self.suits(position.rules).then(|| backend.steer(network, position)).flatten();
            return steered.into_iter().for_each(|placement| add(branches, placement, 0));
        }
        // Under a search, the kernels for drops would take a small board's stack too deep.
        let by_drops = position.rules.set() == RuleSet::Classic
            && self.has_drop_kernels()
            && !cfg!(feature = "compact");
        for piece in position.pieces() {
            match by_drops {
                true => self.judge_drops(backend, position, piece, branches),
                false => self.judge_reach(backend, position, piece, branches),
            }
        }
        if let Some(network) = self.network() {
            network::revalue(backend, network, position, branches);
        }
    }

    /// Classic drops have kernels that work from the board before them.
    #[inline(never)]
    fn judge_drops(
        &self,
        backend: Backend,
        position: &Position,
        piece: Piece,
        branches: &mut Branches,
    ) {
        let (columns, mut values) = (&position.columns, [0; _]);
        backend.values(
            Query { columns, evaluator: self },
            position.rules.height(),
            piece,
            &mut values,
        );
        for (index, &value) in values[..piece.drop_count()].iter().enumerate() {
            if !is_fatal(value) {
                add(branches, columns.drop(piece, index), value);
            }
        }
    }

    /// Any other placements are played, and their boards gathered into batches.
    #[inline(never)]
    fn judge_reach(
        &self,
        backend: Backend,
        position: &Position,
        piece: Piece,
        branches: &mut Branches,
    ) {
        let mut reach = Reach::EMPTY;
        reach.search(position, piece);
        let mut placements = reach.by_ref().filter(|&placement| position.survives(placement));
        loop {
            let mut moves = heapless::Vec::<Move, MAX_LANES>::new();
            let mut boards = [Columns::default(); MAX_LANES];
            for (board, placement) in boards.iter_mut().zip(&mut placements) {
                let played;
                (played, *board) = position.lock(placement);
                moves.extend([played]);
            }
            if moves.is_empty() {
                return;
            }
            let (boards, height) = (&boards[..moves.len()], position.rules.height());
            let values = match &self.learned {
                Some(Learned::Dense(dense)) => backend.dense_values(&moves, boards, dense, height),
                Some(Learned::Surface(surface)) => surface.values(&moves, boards),
                _ => backend.board_values(boards, self.linear, height),
            };
            for (&played, value) in moves.iter().zip(values) {
                add(branches, played.placement, value + self.linear.reward(played));
            }
        }
    }

    /// The part of a move's value that a line of play keeps when more moves follow.
    pub(crate) fn reward(&self, played: Move) -> i32 {
        match &self.learned {
            Some(Learned::Network(network)) => {
                network.header.extra(played.lines, played.placement.spin, 0)
            }
            Some(Learned::Surface(surface)) => surface.reward(played),
            _ => self.linear.reward(played),
        }
    }
}

/// The placement of the first of the best branches.
#[inline]
pub(crate) fn first_best(branches: &Branches) -> Option<Placement> {
    branches.iter().min_by_key(|branch| Reverse(branch.value)).map(|branch| branch.placement)
}

#[inline]
fn add(branches: &mut Branches, placement: Placement, value: i32) {
    if let Err(branch) = branches.push(Branch { placement, value: value.into() }) {
        make_room(branches, branch);
    }
}

/// Lets `branch` in for the last of the worst, if it is better.
#[cold]
fn make_room(branches: &mut Branches, branch: Branch) {
    let worst = (0..branches.len()).rev().min_by_key(|&place| branches[place].value).unwrap_or(0);
    if branch.value > branches[worst].value {
        // Not `remove`, whose `memmove` takes over 1 KB of a microcontroller's flash.
        branches[worst..]
            .iter_mut()
            .rev()
            .fold(branch, |carried, own| core::mem::replace(own, carried));
    }
}
