//! Lanefall on the BBC micro:bit v1. It takes agents over its serial port.

#![no_std]
#![no_main]
#![expect(unsafe_code, reason = "registers, and unmasking interrupts")]

mod clock;
mod flash;
mod serial;

use lanefall_engine::link::Hardware;
use lanefall_firmware::runtime::{self, Inbox};
use lanefall_firmware::{Device, Slots, Vitals};
use nrf51_hal::{Clocks, pac};

struct Microbit(clock::Clock);

impl Vitals for Microbit {
    const HARDWARE: Hardware = Hardware::Microbit;

    fn micros(&self) -> u64 {
        self.0.micros()
    }

    fn flash_used(&self) -> u32 {
        runtime::flash_used()
    }

    fn ram_used(&self) -> u32 {
        runtime::ram_used()
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let chip = defmt::unwrap!(pac::Peripherals::take());
    // The UART needs the crystal: the internal oscillator may be 5% off.
    Clocks::new(chip.CLOCK).enable_ext_hfosc();

    let port = Inbox(serial::start(chip.UART0, chip.GPIO));
    let slots = Slots::open(flash::AgentFlash(chip.NVMC), Hardware::Microbit);
    let vitals = Microbit(clock::Clock::start(chip.TIMER0));
    runtime::run(&mut Device::new(port, slots, vitals), |_| {})
}
