//! The boards, and what each can do. The host needs this to make a UF2 with no board to ask.

use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::Refusal;
use crate::learned::Kind;
use crate::shape::MAX_DROPS;
use crate::{Agent, Evaluator, Rules};

/// A board that the firmware runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Hardware {
    /// The BBC micro:bit v1: an nRF51822, with a Cortex-M0.
    Microbit,
    /// The Raspberry Pi Pico: an RP2040, with a Cortex-M0+.
    Pico,
}

impl Hardware {
    /// The name that `firmware/build` takes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Microbit => "microbit",
            Self::Pico => "pico",
        }
    }

    /// The processor's clock.
    pub const fn megahertz(self) -> u32 {
        match self {
            Self::Microbit => 16,
            Self::Pico => 125,
        }
    }

    /// The addresses of the flash that the firmware may take.
    pub const fn firmware_flash(self) -> Range<u32> {
        match self {
            Self::Microbit => 0..0x1_0000,
            Self::Pico => 0x1000_0000..0x1004_0000,
        }
    }

    /// The addresses of the flash that holds agents. Stored agents outlive their firmware, so
    /// these never change.
    pub const fn agent_flash(self) -> Range<u32> {
        let end = match self {
            Self::Microbit => 0x4_0000,
            // Short of the last sector, which dropping a UF2 is said to wipe on the RP2350.
            Self::Pico => 0x101f_f000,
        };
        self.firmware_flash().end..end
    }

    /// One more would take the micro:bit past 8 KiB of RAM, and the Pico too long with any beam.
    const fn max_depth(self) -> u8 {
        match self {
            Self::Microbit => 2,
            Self::Pico => 5,
        }
    }

    /// Refuses a search that would overflow the stack, or keep the host waiting.
    ///
    /// A device attends to the link between the placements of the piece in hand. The work on one
    /// of them may take about two seconds, at 30,000 cycles for each piece tried on a board. A
    /// value network takes four times that, and so do rules other than plain classic ones.
    pub fn check(self, agent: &Agent<'_>, rules: Rules) -> Result<(), Refusal> {
        if !agent.suits(rules) {
            return Err(Refusal::NeedsNes);
        }
        let slowness = |evaluator: &Evaluator<'_>| match evaluator.kind() {
            Kind::Linear => 1,
            Kind::Network => 4,
            // Layers cost what they weigh, and trees much less.
            Kind::Dense | Kind::Buttons => 4 + evaluator.parameters.len() as u32 / 256,
            Kind::Surface => 4 + evaluator.parameters.len() as u32 / 2048,
        };
        let slowness = agent.evaluators().map(slowness).fold(1, u32::max)
            * if rules.is_plain() { 1 } else { 4 };
        let search = agent.search();
        let depth = search.depth();
        if depth > self.max_depth() {
            return Err(Refusal::TooDeep { depth, most: self.max_depth() });
        }
        let budget = (self.megahertz() * (2_000_000 / 30_000) / slowness).max(7);
        let work =
            |width: u8| (7 * u32::from(width)).saturating_pow(depth.saturating_sub(2).into());
        let most = (1..=MAX_DROPS as u8).rfind(|&width| work(width) <= budget / 7).unwrap_or(1);
        let width = search.beam().map_or(u8::MAX, |beam| beam.get()).min(MAX_DROPS as u8);
        if width > most { Err(Refusal::TooWide { depth, most }) } else { Ok(()) }
    }
}
