//! Where a board keeps its agent.

use lanefall_engine::Image;
use lanefall_engine::link::{Hardware, Refusal};

/// Holds one image, which may be missing or damaged, and perhaps takes a new one in parts.
pub trait Store {
    /// The stored image as it lies, unchecked, and whatever follows it.
    fn bytes(&self) -> &[u8];

    /// The length of the largest image that fits.
    fn capacity(&self) -> usize;

    /// Begins an upload. The stored image stays until [`commit`](Self::commit).
    fn begin(&mut self, _length: usize) -> Result<(), Refusal> {
        Err(Refusal::ReadOnly)
    }

    /// Takes the next part of the upload.
    fn write(&mut self, _offset: usize, _bytes: &[u8]) -> Result<(), Refusal> {
        Err(Refusal::ReadOnly)
    }

    /// Makes the upload the stored image, if the board can play it.
    fn commit(&mut self) -> Result<(), Refusal> {
        Err(Refusal::ReadOnly)
    }
}

/// Flash that only a boot loader writes.
#[derive(Debug)]
pub struct ReadOnly<'a>(pub &'a [u8]);

impl Store for ReadOnly<'_> {
    fn bytes(&self) -> &[u8] {
        self.0
    }

    fn capacity(&self) -> usize {
        self.0.len()
    }
}

/// Checks that some bytes are an image that a board can play.
pub(crate) fn playable(bytes: &[u8], hardware: Hardware) -> Result<(), Refusal> {
    let image = Image::parse(bytes)?;
    hardware.check(&image.agent(), image.rules())
}
