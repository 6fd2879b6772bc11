//! The rules of versus play.

use crate::rules::attack::{AttackTable, Clear};

/// How attack is counted, how garbage arrives, and how many frames each part of a move takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VersusRules {
    /// The rows that each clear sends.
    pub attack: AttackTable,
    /// Whether a player's attack first cancels the garbage that waits for that player.
    pub cancels: bool,
    /// The frames from an attack until its garbage may rise.
    pub garbage_delay: u16,
    /// The chance in 100 that the hole moves between two rows of one attack. It always moves between attacks.
    pub messiness: u8,
    /// The frames for a shift, a turn, or a soft drop of one row. Hold and the hard drop take none.
    pub press_frames: u16,
    /// The frames to clear 1 to 4 lines.
    pub clear_frames: [u16; 4],
    /// The frames for a perfect clear, in place of the frames for its lines.
    pub perfect_clear_frames: u16,
    /// The frames from the end of a move until the next piece appears.
    pub spawn_frames: u16,
}

impl VersusRules {
    /// The rules of the preset `ppt` of tetris-bot-protocol/battletris.
    pub const BATTLETRIS: Self = Self {
        attack: AttackTable::BATTLETRIS,
        cancels: true,
        garbage_delay: 30,
        messiness: 30,
        press_frames: 2,
        clear_frames: [36, 41, 41, 46],
        perfect_clear_frames: 1,
        spawn_frames: 7,
    };

    /// The frames that a move's lines take to clear.
    #[inline]
    pub(crate) fn frames_to_clear(&self, clear: Clear) -> u16 {
        match clear.lines {
            0 => 0,
            _ if clear.is_perfect => self.perfect_clear_frames,
            lines => self.clear_frames[usize::from(lines.min(4)) - 1],
        }
    }
}
