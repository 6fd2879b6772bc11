//! The supported boards, with their flash layouts and limits. The host uses these too, since it can
//! make a file for a board that is not plugged in.

use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::DeviceError;
use lanefall_engine::unstable::versus::{NARROW_BEAM, queue_width};
use lanefall_engine::unstable::{MAX_DROPS, cycles_per_piece};
use lanefall_engine::{Agent, Rules, Search};

/// The bytes at the start of a slot that hold its sequence number.
pub const SLOT_HEADER: usize = 8;

/// A board that the firmware runs on. The link sends a board as its index in this enum, so a new
/// one must go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Hardware {
    /// The BBC micro:bit v1: an nRF51822, with a Cortex-M0.
    Microbit,
    /// The Raspberry Pi Pico: an RP2040, with a Cortex-M0+.
    Pico,
    /// The BBC micro:bit v2: an nRF52833, with a Cortex-M4.
    Microbit2,
    /// The Raspberry Pi Pico 2: an RP2350, on one of its RISC-V cores.
    Pico2,
}

impl Hardware {
    /// Every board.
    pub const ALL: [Self; 4] = [Self::Pico, Self::Pico2, Self::Microbit, Self::Microbit2];

    /// The name that commands take, and that JSON gives.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Microbit => "microbit",
            Self::Pico => "pico",
            Self::Microbit2 => "microbit2",
            Self::Pico2 => "pico2",
        }
    }

    /// The name to use in a sentence.
    pub const fn title(self) -> &'static str {
        match self {
            Self::Microbit => "micro:bit v1",
            Self::Pico => "Pico",
            Self::Microbit2 => "micro:bit v2",
            Self::Pico2 => "Pico 2",
        }
    }

    /// The processor's clock rate, in MHz.
    pub const fn megahertz(self) -> u32 {
        match self {
            Self::Microbit => 16,
            Self::Pico => 125,
            Self::Microbit2 => 64,
            Self::Pico2 => 150,
        }
    }

    /// The addresses of the flash that the firmware may take.
    pub const fn firmware_flash(self) -> Range<u32> {
        match self {
            Self::Microbit => 0..0x1_a000,
            Self::Pico => 0x1000_0000..0x1004_0000,
            Self::Microbit2 => 0..0x2_0000,
            Self::Pico2 => 0x1000_0000..0x1008_0000,
        }
    }

    /// The addresses of the flash that holds agents. A Pico keeps its stored agents when its firmware is
    /// replaced, so its addresses never change. A micro:bit erases all its flash for each file.
    pub const fn agent_flash(self) -> Range<u32> {
        // Both Picos stop short of their last sector, which dropping a UF2 may wipe on an RP2350.
        let end = match self {
            Self::Microbit => 0x4_0000,
            Self::Pico => 0x101f_f000,
            Self::Microbit2 => 0x8_0000,
            Self::Pico2 => 0x103f_f000,
        };
        self.firmware_flash().end..end
    }

    /// The bytes of flash that are erased together: a page of an nRF chip, or a sector of a Pico.
    pub const fn erase_size(self) -> usize {
        match self {
            Self::Microbit => 1024,
            Self::Pico | Self::Microbit2 | Self::Pico2 => 4096,
        }
    }

    /// The most bytes of flash that are written together: a word of an nRF chip, or a page of a Pico.
    pub const fn program_size(self) -> usize {
        match self {
            Self::Microbit | Self::Microbit2 => 4,
            Self::Pico | Self::Pico2 => 256,
        }
    }

    /// The size of each of the two slots in `flash_size` bytes of this board's flash.
    pub const fn slot_size(self, flash_size: usize) -> usize {
        flash_size / 2 / self.erase_size() * self.erase_size()
    }

    /// The length of the largest image that the board plays. One that is larger than a slot spans both,
    /// and can come only as a file.
    pub const fn capacity(self) -> u32 {
        self.agent_flash().end - self.agent_flash().start
    }

    /// The deepest search that the board runs. A deeper one would need more than 8 KiB of RAM on
    /// the micro:bit v1, and would take too long on the other boards with any beam.
    const fn max_depth(self) -> u8 {
        match self {
            Self::Microbit => 2,
            Self::Pico | Self::Microbit2 | Self::Pico2 => 5,
        }
    }

    /// Refuses an agent that cannot play by the rules, or whose search would overflow the stack.
    pub fn check_playable(self, agent: &Agent<'_>, rules: Rules) -> Result<(), DeviceError> {
        let depth = agent.search().depth();
        if !agent.suits(rules) {
            Err(DeviceError::NeedsNes)
        } else if self == Self::Microbit && takes_much_stack(agent.search(), rules) {
            Err(DeviceError::TooLittleRam)
        } else if let Some(width) = queue_width(agent.search()) {
            let most = NARROW_BEAM as u8;
            if width > most { Err(DeviceError::TooWide { depth, most }) } else { Ok(()) }
        } else if depth > self.max_depth() {
            Err(DeviceError::TooDeep { depth, most: self.max_depth() })
        } else {
            Ok(())
        }
    }

    /// Refuses what [`check_playable`](Self::check_playable) does, and also a search that would
    /// keep the host waiting.
    ///
    /// During a search, a device reads the link only between the placements of the piece in hand.
    /// So the part of the search below one such placement must end in about two seconds. The number
    /// of pieces that it evaluates grows sevenfold with each piece that is not in the preview, and
    /// by the width of the beam with each level but the last.
    ///
    /// A beam search through the queue is never interrupted, so all of it must end in that time.
    pub fn check(self, agent: &Agent<'_>, rules: Rules) -> Result<(), DeviceError> {
        match self.check_playable(agent, rules) {
            // The limit on the beam below is at least as tight, so its error names a beam that will do.
            Ok(()) | Err(DeviceError::TooWide { .. }) => {}
            Err(error) => return Err(error),
        }
        let cycles = cycles_per_piece(agent, rules);
        let most_pieces = (self.megahertz() * 2_000_000 / cycles).max(7);

        let (depth, beam) = (agent.search().depth(), agent.search().beam());
        if let Some(width) = queue_width(agent.search()) {
            let most = (most_pieces / u32::from(depth)).min(NARROW_BEAM as u32) as u8;
            return if width > most { Err(DeviceError::TooWide { depth, most }) } else { Ok(()) };
        }
        // A hold may use up one piece of the preview, and a reaction time hides one.
        let known = rules
            .preview()
            .saturating_sub((rules.has_hold() || rules.reaction_frames() > 0).into());
        let draws = 7_u32.pow((depth - 1).saturating_sub(known).into());
        let pieces = |width: u8| u32::from(width).pow(depth.saturating_sub(2).into()) * draws;
        let most = (1..=MAX_DROPS as u8).rfind(|&width| pieces(width) <= most_pieces);
        let most = most.unwrap_or(1);
        let width = beam.map_or(u8::MAX, |beam| beam.get()).min(MAX_DROPS as u8);
        if width > most { Err(DeviceError::TooWide { depth, most }) } else { Ok(()) }
    }
}

/// Whether a search is of either kind that overflows the micro:bit v1's 16 KiB of RAM: a beam search through the
/// queue, or lookahead to a piece that a reaction time hides.
fn takes_much_stack(search: Search, rules: Rules) -> bool {
    let reacts = rules.reaction_frames() > 0 && rules.preview() > 0 && search.depth() > 1;
    reacts || queue_width(search).is_some()
}
