//! The rules and the search as bytes, for images and for the link alike.
//!
//! ```text
//! byte
//!    0  rule set: 0 is classic
//!    1  height
//!    2  depth
//!    3  unknown pieces: 0 is the mean, 1 the worst
//!    4  beam: 0 is none
//! 5-15  zero
//! ```
//!
//! A new setting takes a spare byte, with 0 for how things were without it. Older firmware then
//! refuses exactly those agents that it would play wrongly.

use core::num::NonZeroU8;

use crate::{ImageError, Rules, Search, Unknown};

/// How a game is played, apart from its evaluator and its pieces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    /// The rules.
    pub rules: Rules,
    /// How the agent looks ahead.
    pub search: Search,
}

impl Settings {
    /// Reads stored settings. An error gives the place of the byte that is not understood.
    pub fn from_bytes(bytes: [u8; 16]) -> Result<Self, ImageError> {
        use ImageError::UnknownSetting;

        let [rule_set, height, depth, unknown, beam, spare @ ..] = bytes;
        let rules = match rule_set {
            0 => Rules::classic(height).map_err(|_| UnknownSetting(1))?,
            _ => return Err(UnknownSetting(0)),
        };
        let search = Search::to_depth(depth).map_err(|_| UnknownSetting(2))?;
        let unknown = match unknown {
            0 => Unknown::Mean,
            1 => Unknown::Worst,
            _ => return Err(UnknownSetting(3)),
        };
        if let Some((place, _)) = (5..).zip(spare).find(|&(_, byte)| byte != 0) {
            return Err(UnknownSetting(place));
        }
        Ok(Self { rules, search: search.with_unknown(unknown).with_beam(NonZeroU8::new(beam)) })
    }

    /// What [`from_bytes`](Self::from_bytes) reads.
    #[cfg(feature = "unstable")]
    pub fn to_bytes(self) -> [u8; 16] {
        let Self { rules, search } = self;
        let unknown = match search.unknown() {
            Unknown::Mean => 0,
            Unknown::Worst => 1,
        };
        let beam = search.beam().map_or(0, NonZeroU8::get);
        let mut bytes = [0; _];
        bytes[..5].copy_from_slice(&[0, rules.height(), search.depth(), unknown, beam]);
        bytes
    }
}
