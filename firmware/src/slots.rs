//! Two slots of flash, so that an upload never touches the agent in play.
//!
//! ```text
//! offset in a slot  bytes
//!                0      4  sequence number, little-endian  ┐ the seal,
//!                4      4  the same, every bit inverted    ┘ written last
//!                8         the image
//! ```
//!
//! Writing only clears bits and erasing only sets them. So a seal that either has left half done
//! has two words that are not each other's inverse, and its slot does not count.

use lanefall_engine::link::{Hardware, Refusal};

use crate::store::{Store, playable};

const SEAL: usize = 8;
const WORD: usize = 4;

/// NOR flash that is mapped into memory. [`Slots`] reads back all that it writes, so a failure
/// needs no reporting.
pub trait Flash {
    /// The bytes that are erased together.
    const PAGE: usize;

    /// All of it: an even number of pages.
    fn bytes(&self) -> &[u8];

    /// Sets every bit of the page that starts at `offset`.
    fn erase(&mut self, offset: usize);

    /// Writes an erased word. `offset` is a multiple of four.
    fn write(&mut self, offset: usize, word: [u8; WORD]);
}

/// A [`Store`] that holds the old agent or the new one, whenever the power fails.
#[derive(Debug)]
pub struct Slots<F> {
    flash: F,
    hardware: Hardware,
    /// The newest slot that can be played or, if neither can, the newest that is sealed.
    active: Option<Sealed>,
    upload: Option<Upload>,
}

#[derive(Clone, Copy, Debug)]
struct Sealed {
    start: usize,
    sequence: u32,
}

#[derive(Clone, Copy, Debug)]
struct Upload {
    length: usize,
    written: usize,
}

impl<F: Flash> Slots<F> {
    /// Finds the stored agent, whatever state the flash is in.
    pub fn open(flash: F, hardware: Hardware) -> Self {
        let mut slots = Self { flash, hardware, active: None, upload: None };
        let mut newest_first = [slots.sealed(0), slots.sealed(slots.slot_size())];
        if let [Some(first), Some(second)] = newest_first
            && second.sequence.wrapping_sub(first.sequence).cast_signed() > 0
        {
            newest_first.reverse();
        }
        let mut sealed = newest_first.into_iter().flatten();
        let good = sealed.clone().find(|slot| playable(slots.image(slot.start), hardware).is_ok());
        slots.active = good.or(sealed.next());
        slots
    }

    fn slot_size(&self) -> usize {
        self.flash.bytes().len() / 2
    }

    fn sealed(&self, start: usize) -> Option<Sealed> {
        let (words, _) = self.flash.bytes()[start..].as_chunks();
        let sequence = u32::from_le_bytes(words[0]);
        (u32::from_le_bytes(words[1]) == !sequence).then_some(Sealed { start, sequence })
    }

    fn image(&self, start: usize) -> &[u8] {
        &self.flash.bytes()[start + SEAL..start + self.slot_size()]
    }

    /// The slot that an upload goes to, and the number that it will get.
    fn spare(&self) -> Sealed {
        self.active.map_or(Sealed { start: 0, sequence: 0 }, |active| Sealed {
            start: self.slot_size() - active.start,
            sequence: active.sequence.wrapping_add(1),
        })
    }

    /// Writes bytes and reads them back. A page is erased when the writing reaches its start,
    /// so no one request takes long.
    fn program(&mut self, start: usize, bytes: &[u8]) -> Result<(), Refusal> {
        for (offset, part) in (start..).step_by(WORD).zip(bytes.chunks(WORD)) {
            if offset % F::PAGE == 0 && offset != self.spare().start {
                self.flash.erase(offset);
            }
            let mut word = [0xff; WORD];
            word[..part.len()].copy_from_slice(part);
            self.flash.write(offset, word);
        }
        if self.flash.bytes()[start..].starts_with(bytes) { Ok(()) } else { Err(Refusal::Flash) }
    }
}

impl<F: Flash> Store for Slots<F> {
    fn bytes(&self) -> &[u8] {
        self.active.map_or(&[], |active| self.image(active.start))
    }

    fn capacity(&self) -> usize {
        self.slot_size() - SEAL
    }

    fn begin(&mut self, length: usize) -> Result<(), Refusal> {
        self.upload = None;
        if length > self.capacity() {
            let (length, capacity) = (length as u32, self.capacity() as u32);
            return Err(Refusal::TooLarge { length, capacity });
        }
        self.flash.erase(self.spare().start);
        self.upload = Some(Upload { length, written: 0 });
        Ok(())
    }

    fn write(&mut self, offset: usize, bytes: &[u8]) -> Result<(), Refusal> {
        let Upload { length, written } = self.upload.take().ok_or(Refusal::OutOfTurn)?;
        if offset != written || !offset.is_multiple_of(WORD) || bytes.len() > length - written {
            return Err(Refusal::OutOfTurn);
        }
        self.program(self.spare().start + SEAL + offset, bytes)?;
        self.upload = Some(Upload { length, written: written + bytes.len() });
        Ok(())
    }

    fn commit(&mut self) -> Result<(), Refusal> {
        let finished = self.upload.take().filter(|upload| upload.written == upload.length);
        let length = finished.ok_or(Refusal::OutOfTurn)?.length;
        let slot = self.spare();
        playable(&self.image(slot.start)[..length], self.hardware)?;
        self.program(
            slot.start,
            [slot.sequence, !slot.sequence].map(u32::to_le_bytes).as_flattened(),
        )?;
        self.active = Some(slot);
        Ok(())
    }
}
