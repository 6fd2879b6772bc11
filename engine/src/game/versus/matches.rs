//! Two players on one clock.

use super::{HoleSource, Player, RandomHoles};

/// A game between two players.
///
/// Call [`next_turn`](Self::next_turn), and have that player [`play`](Player::play), until it gives `None`.
#[derive(Clone, Debug)]
pub struct Match<H = RandomHoles> {
    /// The two sides.
    pub players: [Player<H>; 2],
}

impl<H: HoleSource> Match<H> {
    /// Lets time pass until a player must choose a move, and returns that player's index. Returns `None`
    /// once either game is lost or has reached a cap.
    pub fn next_turn(&mut self) -> Option<usize> {
        while !self.players.iter().any(|player| player.game().is_over()) {
            let side = usize::from(self.players[1].next < self.players[0].next);
            if self.players[side].is_ready() {
                return Some(side);
            }
            let frame = self.players[side].frame();
            let sent = self.players[side].step();
            self.players[1 - side].receive(sent, frame);
        }
        None
    }

    /// The index of the player whose opponent has lost, if one has.
    pub fn winner(&self) -> Option<usize> {
        self.players.iter().rev().position(|opponent| opponent.game().outcome().died)
    }
}
