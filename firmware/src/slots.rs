//! The stored agent. Flash has two slots for it, so that an upload never touches the agent in play.
//!
//! ```text
//! offset in a slot  bytes
//!                0      4  sequence number, little-endian  ┐ the header,
//!                4      4  the same, every bit inverted    ┘ written last
//!                8         the image
//! ```
//!
//! Writing only clears bits, and erasing only sets them. So if the power fails during either, the
//! header's two words are not each other's inverse, and the slot is ignored.
//!
//! A file that is dropped on the board's drive cannot know the sequence numbers. It puts a *bare*
//! image, with no header, at the start of the first slot, and a bare image counts as the newest.
//! The next upload goes to the second slot, and its last step is to erase the bare image. So the
//! agent that came last always plays.

use lanefall_engine::{Agent, Image, ImageError, Search};
use lanefall_protocol::{DeviceError, Hardware, SLOT_HEADER};

/// The image of the agent that plays when no valid one is stored, as `lanefall export dt20` writes
/// it.
const BUILT_IN: &[u8] = include_bytes!("../../engine/examples/dt20.bin");

/// How every image starts.
const IMAGE_MAGIC: &[u8] = b"LFAI";

/// NOR flash that is mapped into memory. Its methods return no errors, because [`Slots`] finds
/// failures by reading back all that it writes.
pub trait Flash {
    /// All the flash that is kept for agents.
    fn bytes(&self) -> &[u8];

    /// Sets every bit of the [`Hardware::erase_size`] bytes from `offset`, a multiple of that size.
    fn erase(&mut self, offset: usize);

    /// Writes over erased bytes. `offset` is a multiple of four, and the bytes lie within one
    /// aligned block of [`Hardware::program_size`].
    fn program(&mut self, offset: usize, bytes: &[u8]);
}

/// The two slots of flash that store agents. If the power fails at any moment of an upload, they
/// hold either the old agent or the new one.
#[derive(Debug)]
pub struct Slots<F> {
    flash: F,
    hardware: Hardware,
    /// The location of the current agent's image or, if no stored agent can be played, what is
    /// wrong with the newest.
    active: Result<Location, DeviceError>,
    upload: Option<Upload>,
}

/// Where an image lies.
#[derive(Clone, Copy, Debug)]
enum Location {
    Bare,
    Slot(Slot),
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    start: usize,
    sequence: u32,
}

#[derive(Clone, Copy, Debug)]
struct Upload {
    length: usize,
    written: usize,
}

impl<F: Flash> Slots<F> {
    /// Finds the newest agent that can be played, whatever state the flash is in.
    pub fn open(flash: F, hardware: Hardware) -> Self {
        let nothing = Err(ImageError::NotAnImage.into());
        let mut slots = Self { flash, hardware, active: nothing, upload: None };
        let mut oldest_first = [slots.location_at(slots.slot_size()), slots.location_at(0)];
        if let [Some(Location::Slot(second)), Some(Location::Slot(first))] = oldest_first
            && second.sequence.wrapping_sub(first.sequence).cast_signed() > 0
        {
            oldest_first.reverse();
        }
        for location in oldest_first.into_iter().flatten() {
            // The search's time is not checked here: the release that stored the agent may have had
            // another limit, and the agent must still play.
            let checked = Image::parse(slots.bytes_at(location))
                .map_err(DeviceError::from)
                .and_then(|image| hardware.check_playable(&image.agent(), image.rules()));
            if checked.is_ok() || slots.active.is_err() {
                slots.active = checked.map(|()| location);
            }
        }
        slots
    }

    /// Returns why the built-in agent is playing, or `None` if a stored one is.
    pub fn problem(&self) -> Option<DeviceError> {
        self.active.err()
    }

    /// The bytes of both slots together, all of which a bare image may take.
    pub fn capacity(&self) -> usize {
        self.flash.bytes().len()
    }

    /// The image in play: the stored one if it is valid, or else the built-in one.
    pub fn image(&self) -> Image<'_> {
        let Ok(image) =
            Image::reopen(self.active.map_or(BUILT_IN, |location| self.bytes_at(location)))
        else {
            unreachable!("a stored image is checked when it comes, and the built-in one by a test");
        };
        image
    }

    /// The agent in play, with its own search unless another is given.
    #[inline(never)] // So that the rest of the image is off the stack during a search.
    pub(crate) fn agent(&self, search: Option<Search>) -> Agent<'_> {
        let agent = self.image().agent();
        agent.with_search(search.unwrap_or(agent.search()))
    }

    /// Begins an upload. The agent in play stays until [`commit`](Self::commit).
    pub fn begin(&mut self, length: usize) -> Result<(), DeviceError> {
        self.upload = None;
        let capacity = self.slot_size() - SLOT_HEADER;
        if length > capacity {
            return Err(DeviceError::TooLarge { length: length as u32, capacity: capacity as u32 });
        }
        if self.problem().is_none() && self.image().as_bytes().len() > self.slot_size() {
            // It is a bare image that reaches into the second slot.
            return Err(DeviceError::NeedsBootDrive);
        }
        self.flash.erase(self.upload_slot().start);
        self.upload = Some(Upload { length, written: 0 });
        Ok(())
    }

    /// Takes the next part of the upload.
    pub fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), DeviceError> {
        let Upload { length, written } = self.upload.take().ok_or(DeviceError::OutOfSequence)?;
        if offset != written || !offset.is_multiple_of(4) || bytes.len() > length - written {
            return Err(DeviceError::OutOfSequence);
        }
        self.program(self.upload_slot().start + SLOT_HEADER + offset, bytes)?;
        self.upload = Some(Upload { length, written: written + bytes.len() });
        Ok(())
    }

    /// Makes the upload the agent in play, if the board can play it.
    pub fn commit(&mut self) -> Result<(), DeviceError> {
        let finished = self.upload.take().filter(|upload| upload.written == upload.length);
        let length = finished.ok_or(DeviceError::OutOfSequence)?.length;
        let slot = self.upload_slot();
        let image = Image::parse(&self.bytes_at(Location::Slot(slot))[..length])?;
        self.hardware.check(&image.agent(), image.rules())?;

        let header = [slot.sequence, !slot.sequence].map(u32::to_le_bytes);
        self.program(slot.start, header.as_flattened())?;
        self.active = Ok(Location::Slot(slot));
        if self.has_bare_image() {
            self.flash.erase(0);
        }
        if self.has_bare_image() { Err(DeviceError::Flash) } else { Ok(()) }
    }

    fn slot_size(&self) -> usize {
        self.hardware.slot_size(self.flash.bytes().len())
    }

    fn has_bare_image(&self) -> bool {
        self.flash.bytes().starts_with(IMAGE_MAGIC)
    }

    /// Reads the header of the slot at `start`. Returns `None` if it has neither a valid header nor
    /// a bare image. The image itself is not checked.
    fn location_at(&self, start: usize) -> Option<Location> {
        if start == 0 && self.has_bare_image() {
            return Some(Location::Bare);
        }
        let (words, _) = self.flash.bytes()[start..].as_chunks();
        let sequence = u32::from_le_bytes(words[0]);
        (u32::from_le_bytes(words[1]) == !sequence)
            .then_some(Location::Slot(Slot { start, sequence }))
    }

    /// Returns the flash from the start of an image to the end of the space that it may take.
    fn bytes_at(&self, location: Location) -> &[u8] {
        match location {
            Location::Bare => self.flash.bytes(),
            Location::Slot(Slot { start, .. }) => {
                &self.flash.bytes()[start + SLOT_HEADER..start + self.slot_size()]
            }
        }
    }

    /// Returns the slot that an upload goes to, with the sequence number that it will get.
    fn upload_slot(&self) -> Slot {
        let other_start = match self.active {
            Ok(Location::Bare) => 0,
            Ok(Location::Slot(slot)) => slot.start,
            Err(_) => self.slot_size(),
        };
        // The new number must be higher even if the other slot's agent cannot be played, because a
        // later firmware may be able to play it.
        let sequence = match self.location_at(other_start) {
            Some(Location::Slot(other)) => other.sequence.wrapping_add(1),
            Some(Location::Bare) | None => 0,
        };
        Slot { start: self.slot_size() - other_start, sequence }
    }

    /// Writes bytes and reads them back. Each block of flash is erased when the writing reaches it,
    /// so that no single request takes long. [`begin`](Self::begin) has erased the slot's first
    /// block.
    fn program(&mut self, start: usize, bytes: &[u8]) -> Result<(), DeviceError> {
        let (erase_size, program_size) = (self.hardware.erase_size(), self.hardware.program_size());
        let (mut offset, mut rest) = (start, bytes);
        while !rest.is_empty() {
            if offset % erase_size == 0 && offset % self.slot_size() != 0 {
                self.flash.erase(offset);
            }
            let part;
            (part, rest) = rest.split_at(rest.len().min(program_size - offset % program_size));
            self.flash.program(offset, part);
            offset += part.len();
        }
        if self.flash.bytes()[start..].starts_with(bytes) {
            Ok(())
        } else {
            Err(DeviceError::Flash)
        }
    }
}
