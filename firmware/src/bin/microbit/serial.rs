//! The UART that the micro:bit's interface chip carries over USB.

use lanefall_firmware::runtime;
use nrf51_hal::gpio::{Level, p0};
use nrf51_hal::pac::{GPIO, Interrupt, NVIC, UART0, interrupt};
use nrf51_hal::uart::{Baudrate, Parity, Pins, Uart};

/// Starts receiving, and gives the function that sends.
pub fn start(uart: UART0, gpio: GPIO) -> impl FnMut(&[u8]) {
    let gpio = p0::Parts::new(gpio);
    let txd = gpio.p0_24.into_push_pull_output(Level::High).degrade();
    let rxd = gpio.p0_25.into_floating_input().degrade();
    let pins = Pins { txd, rxd, cts: None, rts: None };
    let uart = Uart::new(uart, pins, Parity::EXCLUDED, Baudrate::BAUD115200).free().0;
    uart.intenset.write(|w| w.rxdrdy().set());
    // SAFETY: No critical section is open.
    unsafe { NVIC::unmask(Interrupt::UART0) };

    move |bytes| {
        for &byte in bytes {
            uart.events_txdrdy.reset();
            // SAFETY: Any byte may be sent.
            uart.txd.write(|w| unsafe { w.txd().bits(byte) });
            while uart.events_txdrdy.read().bits() == 0 {}
        }
    }
}

#[interrupt]
fn UART0() {
    // SAFETY: Nothing else uses the registers that receive.
    let uart = unsafe { &*UART0::ptr() };
    while uart.events_rxdrdy.read().bits() != 0 {
        // Cleared first, because reading raises the event again if another byte is waiting.
        uart.events_rxdrdy.reset();
        runtime::deliver(uart.rxd.read().rxd().bits());
    }
}
