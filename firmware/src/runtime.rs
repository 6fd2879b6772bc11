//! What every Cortex-M board shares: the main loop, the inbox, logs, panics and faults.

#![expect(unsafe_code, reason = "fault handlers and the stack's paint are outside safe Rust")]

use core::cell::RefCell;
use core::panic::PanicInfo;

use cortex_m::interrupt::{self, Mutex};
use cortex_m::peripheral::SCB;
use cortex_m_rt::{ExceptionFrame, STACK_PAINT_VALUE, exception};
use defmt_rtt as _;
use heapless::Deque;

use crate::{Device, Event, Panel, Port, Store, Vitals};

/// A UART's own buffer overflows within one move, so interrupts empty it into this. It holds a
/// whole frame.
static INBOX: Mutex<RefCell<Deque<u8, 256>>> = Mutex::new(RefCell::new(Deque::new()));

/// Hands over a byte from an interrupt. If there is no room it is lost, and the host tries again.
pub fn deliver(byte: u8) {
    interrupt::free(|cs| INBOX.borrow(cs).borrow_mut().push_back(byte).ok());
}

/// A [`Port`] that reads what was [delivered](deliver), and writes through a function.
#[derive(Debug)]
pub struct Inbox<W>(pub W);

impl<W: FnMut(&[u8])> Port for Inbox<W> {
    fn read(&mut self) -> Option<u8> {
        interrupt::free(|cs| INBOX.borrow(cs).borrow_mut().pop_front())
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0(bytes);
    }
}

/// Runs a device for ever. Some interrupt must fire every few milliseconds, to wake it.
pub fn run<P: Port, S: Store, V: Vitals>(
    device: &mut Device<P, S, V>,
    mut show: impl FnMut(Panel<'_>),
) -> ! {
    defmt::info!("Lanefall {=str} on {=str}", env!("CARGO_PKG_VERSION"), V::HARDWARE.name());
    let mut event = Some(Event::Stored);
    loop {
        match event {
            None => sleep(),
            Some(Event::Served) => {}
            Some(Event::Refused(refusal)) => defmt::warn!("refused a request: {}", refusal),
            Some(event) => {
                log(event, device.panel());
                show(device.panel());
            }
        }
        event = device.poll();
    }
}

fn log(event: Event, Panel { name, fallback, number, game, .. }: Panel<'_>) {
    match (event, fallback) {
        (Event::Stored, None) => defmt::info!("playing the stored agent, {=str}", name),
        (Event::Stored, Some(why)) => {
            defmt::warn!("no valid stored agent ({}); playing the built-in {=str}", why, name);
        }
        (Event::Lost, _) => {
            defmt::info!("game {} lost after {} lines", number, game.outcome().lines);
        }
        _ => {}
    }
}

fn sleep() {
    // A masked interrupt still ends the wait, so a byte cannot slip in after the check.
    interrupt::free(|cs| {
        if INBOX.borrow(cs).borrow().is_empty() {
            cortex_m::asm::wfi();
        }
    });
}

// The linker defines these. Only their addresses mean anything.
unsafe extern "C" {
    static _flash_start: u32;
    static __veneer_limit: u32;
    static _ram_start: u32;
    static _stack_end: u32;
    static _stack_start: u32;
}

/// See [`Vitals::flash_used`].
pub fn flash_used() -> u32 {
    // `cortex-m-rt` puts the veneers, of which there are none, after all else in flash.
    ((&raw const __veneer_limit).addr() - (&raw const _flash_start).addr()) as u32
}

/// See [`Vitals::ram_used`]. The stack is painted at reset, and what has kept its paint is unused.
pub fn ram_used() -> u32 {
    let (bottom, top) = ((&raw const _stack_end).addr(), (&raw const _stack_start).addr());
    let deepest = (bottom..top).step_by(4).find(|&address| {
        // SAFETY: The address is an aligned word of RAM, and reading stops at the first that
        // has ever been part of the stack.
        let word = unsafe { core::ptr::with_exposed_provenance::<u32>(address).read_volatile() };
        word != STACK_PAINT_VALUE
    });
    (bottom - (&raw const _ram_start).addr() + top - deepest.unwrap_or(top)) as u32
}

/// Gives a probe time to read the log, and starts again: a board that stops cannot be sent a
/// better agent.
fn restart() -> ! {
    cortex_m::asm::delay(16_000_000);
    SCB::sys_reset()
}

#[panic_handler]
#[inline(always)]
#[expect(unused_attributes, reason = "LTO does inline it, and then drops 2 KB of formatting")]
fn panic(info: &PanicInfo<'_>) -> ! {
    if let Some(place) = info.location() {
        defmt::error!("panic at {=str}:{}", place.file(), place.line());
    }
    restart()
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    defmt::error!("hard fault at {=u32:#010x}", frame.pc());
    restart()
}
