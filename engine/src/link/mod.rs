//! What the host and the firmware agree on. **Anything here may change in any release.**
//!
//! The host sends a [`Request`], and sends it again until the [`Reply`] comes. A device never
//! speaks first.

mod frame;
mod hardware;
mod message;

pub use frame::{Frame, FrameError, Message, PROTOCOL, Receiver};
pub use hardware::Hardware;
pub use message::{
    Chunk, Ending, GameSetup, Info, MoveRecord, Moves, Refusal, Reply, Request, Resident,
};

pub use crate::image::{PlaySettings, write_image};

/// The speed of a UART link. It has eight data bits, no parity and one stop bit.
pub const BAUD_RATE: u32 = 115_200;

/// The most bytes of an image in one message.
pub const CHUNK: usize = 192;
