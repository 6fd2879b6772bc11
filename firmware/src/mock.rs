//! Stand-ins for the hardware. Clones of a port or a clock share their state, so a test can keep
//! one and give the other to a [`Device`](crate::Device).

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use lanefall_engine::link::Hardware;

use crate::{Flash, Port, Vitals};

/// NOR flash whose power can be cut. Lend it as `&mut MockFlash` to look at it afterwards.
#[derive(Clone, Debug)]
pub struct MockFlash {
    /// The contents.
    pub bytes: Vec<u8>,
    /// The erases and writes so far.
    pub operations: usize,
    /// When the power fails, if it does.
    pub cut: Option<Cut>,
}

/// A loss of power. No later operation has any effect.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    /// The number of the operation that is under way, from 0.
    pub during: usize,
    /// The bits of each byte that the operation has reached, by the byte's place in it.
    pub reached: fn(usize) -> u8,
}

impl MockFlash {
    /// The size of a page, which is small so that small images span several.
    pub const PAGE: usize = 32;

    /// Flash with these contents, and steady power.
    pub fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, operations: 0, cut: None }
    }

    fn operate(&mut self, offset: usize, result: &[u8]) {
        for (place, (byte, result)) in self.bytes[offset..].iter_mut().zip(result).enumerate() {
            let reached = match self.cut {
                Some(cut) if self.operations == cut.during => (cut.reached)(place),
                Some(cut) if self.operations > cut.during => 0,
                _ => 0xff,
            };
            *byte = *byte & !reached | result & reached;
        }
        self.operations += 1;
    }
}

impl Flash for &mut MockFlash {
    const PAGE: usize = MockFlash::PAGE;

    fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn erase(&mut self, offset: usize) {
        assert!(offset.is_multiple_of(Self::PAGE) && offset < self.bytes.len(), "no such page");
        self.operate(offset, &[0xff; MockFlash::PAGE]);
    }

    fn write(&mut self, offset: usize, word: [u8; 4]) {
        assert!(offset.is_multiple_of(4), "the word is not aligned");
        let is_powered = self.cut.is_none_or(|cut| self.operations <= cut.during);
        assert!(!is_powered || self.bytes[offset..][..4] == [0xff; 4], "the word is not erased");
        self.operate(offset, &word);
    }
}

/// A serial port with a queue each way.
#[derive(Clone, Debug, Default)]
pub struct MockPort {
    input: Rc<RefCell<VecDeque<Option<u8>>>>,
    output: Rc<RefCell<Vec<u8>>>,
}

impl MockPort {
    /// Queues bytes for the device.
    pub fn send(&self, bytes: &[u8]) {
        self.input.borrow_mut().extend(bytes.iter().copied().map(Some));
    }

    /// Queues a lull: the device finds nothing on its next `reads` attempts.
    pub fn pause(&self, reads: usize) {
        self.input.borrow_mut().extend(std::iter::repeat_n(None, reads));
    }

    /// Whether the device has read all that was queued.
    pub fn is_drained(&self) -> bool {
        self.input.borrow().is_empty()
    }

    /// Takes what the device has written.
    pub fn take(&self) -> Vec<u8> {
        self.output.take()
    }
}

impl Port for MockPort {
    fn read(&mut self) -> Option<u8> {
        self.input.borrow_mut().pop_front()?
    }

    fn write(&mut self, bytes: &[u8]) {
        self.output.borrow_mut().extend(bytes);
    }
}

/// A micro:bit whose clock moves a microsecond at each reading, and otherwise only when told to.
#[derive(Clone, Debug, Default)]
pub struct MockVitals(Rc<Cell<u64>>);

impl MockVitals {
    /// Lets time pass.
    pub fn pass(&self, micros: u64) {
        self.0.update(|now| now + micros);
    }
}

impl Vitals for MockVitals {
    const HARDWARE: Hardware = Hardware::Microbit;

    fn micros(&self) -> u64 {
        self.pass(1);
        self.0.get()
    }

    fn flash_used(&self) -> u32 {
        0
    }

    fn ram_used(&self) -> u32 {
        0
    }
}
