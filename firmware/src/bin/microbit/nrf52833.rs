//! The micro:bit v2: its nRF52833, and how that is wired. The pins are those of Lancaster
//! University's `codal-microbit-v2`.

use core::ptr;

use lanefall_protocol::Hardware;
pub use nrf52833_hal as hal;
pub use nrf52833_hal::pac::p0::pin_cnf::DRIVE_A;
use nrf52833_hal::pac::{self, Interrupt, interrupt};

use crate::gpio::Pin;

pub const HARDWARE: Hardware = Hardware::Microbit2;

pub const UART_TX: Pin = Pin(6);
pub const UART_RX: Pin = Pin(32 + 8);
pub const UART_INTERRUPT: Interrupt = Interrupt::UARTE0_UART0;

pub const BUTTON_A: Pin = Pin(14);
pub const BUTTON_B: Pin = Pin(23);

pub const LED_ROWS: [Pin; 5] = [Pin(21), Pin(22), Pin(15), Pin(24), Pin(19)];
pub const LED_COLUMNS: [Pin; 5] = [Pin(28), Pin(11), Pin(31), Pin(32 + 5), Pin(30)];

/// The LEDs need the pins' high drive, which CODAL sets too.
pub const LED_DRIVE: DRIVE_A = DRIVE_A::H0H1;

/// The `[x, y]`, from the top left, of the LED between a row's pin and a column's.
pub fn led_at(row: usize, column: usize) -> [u8; 2] {
    [column as u8, row as u8]
}

/// Turns on the instruction cache, and does what Nordic's `SystemInit` does for the debug port.
/// Its other workarounds are for peripherals that are not used here.
pub fn prepare(peripherals: &pac::Peripherals) {
    // The PAC lacks both of these registers.
    const REVISION: usize = 0x1000_0134;
    const APPROTECT_DISABLE: usize = 0x4000_0558;

    peripherals.NVMC.icachecnf.write(|w| w.cacheen().enabled());
    // From revision 2, the chip locks its debug port at reset unless the firmware passes on the setting
    // from the UICR. An erased UICR, as a hex file leaves it, keeps the port locked. Revisions 0 and 1
    // lack the register: see `nrf52_configuration_249` in Nordic's `nrf52_erratas.h`.
    // SAFETY: These are the registers that `SystemInit` reads and writes, in the same case.
    unsafe {
        if ptr::with_exposed_provenance::<u32>(REVISION).read_volatile() >= 2 {
            let setting = peripherals.UICR.approtect.read().bits();
            ptr::with_exposed_provenance_mut::<u32>(APPROTECT_DISABLE).write_volatile(setting);
        }
    }
}

pub fn port(pin: Pin) -> &'static pac::p0::RegisterBlock {
    // SAFETY: The callers use only registers that change one pin at a time.
    unsafe { &*if pin.0 < 32 { pac::P0::ptr() } else { pac::P1::ptr() } }
}

pub fn connect_uart(uart: &pac::UART0) {
    // SAFETY: These are the numbers of pins, and a clear top bit connects them.
    unsafe {
        uart.psel.txd.write(|w| w.bits(UART_TX.0.into()));
        uart.psel.rxd.write(|w| w.bits(UART_RX.0.into()));
    }
}

#[interrupt]
fn UARTE0_UART0() {
    crate::serial::on_interrupt();
}
