//! Lanefall on the Raspberry Pi Pico. It takes agents as UF2 files, and draws on an SSD1306.

#![no_std]
#![no_main]
#![expect(unsafe_code, reason = "the boot loader, mapped flash, and unmasking interrupts")]

mod bus;
mod screen;
mod serial;

use cortex_m::peripheral::syst::SystClkSource;
use lanefall_engine::link::{BAUD_RATE, Hardware};
use lanefall_firmware::runtime::{self, Inbox};
use lanefall_firmware::{Device, ReadOnly, Vitals};
use rp2040_hal::fugit::RateExtU32;
use rp2040_hal::uart::{DataBits, StopBits, UartConfig, UartPeripheral};
use rp2040_hal::usb::UsbBus;
use rp2040_hal::{Clock, I2C, Sio, Timer, Watchdog, clocks, gpio, pac};

/// The boot ROM runs this first, to set up the flash chip.
// SAFETY: `memory/pico.x` keeps the section for it.
#[unsafe(link_section = ".boot2")]
#[used]
static BOOT2: [u8; 256] = rp2040_boot2::BOOT_LOADER_W25Q080;

const CRYSTAL_HZ: u32 = 12_000_000;
const TICK_MICROS: u32 = 10_000;

struct Pico(Timer);

impl Vitals for Pico {
    const HARDWARE: Hardware = Hardware::Pico;

    fn micros(&self) -> u64 {
        self.0.get_counter().ticks()
    }

    fn flash_used(&self) -> u32 {
        runtime::flash_used()
    }

    fn ram_used(&self) -> u32 {
        runtime::ram_used()
    }
}

#[rp2040_hal::entry]
fn main() -> ! {
    let mut chip = defmt::unwrap!(pac::Peripherals::take());
    let mut core = defmt::unwrap!(pac::CorePeripherals::take());
    let resets = &mut chip.RESETS;
    let clocks = clocks::init_clocks_and_plls(
        CRYSTAL_HZ,
        chip.XOSC,
        chip.CLOCKS,
        chip.PLL_SYS,
        chip.PLL_USB,
        resets,
        &mut Watchdog::new(chip.WATCHDOG),
    );
    let clocks = defmt::unwrap!(clocks.ok());
    let timer = Timer::new(chip.TIMER, resets, &clocks);
    let pins =
        gpio::Pins::new(chip.IO_BANK0, chip.PADS_BANK0, Sio::new(chip.SIO).gpio_bank0, resets);

    core.SYST.set_clock_source(SystClkSource::Core);
    core.SYST.set_reload(TICK_MICROS * Hardware::Pico.megahertz() - 1);
    core.SYST.clear_current();
    core.SYST.enable_interrupt();
    core.SYST.enable_counter();

    let config = UartConfig::new(BAUD_RATE.Hz(), DataBits::Eight, None, StopBits::One);
    let uart = UartPeripheral::new(
        chip.UART0,
        (pins.gpio0.reconfigure(), pins.gpio1.reconfigure()),
        resets,
    );
    let uart = defmt::unwrap!(uart.enable(config, clocks.peripheral_clock.freq()).ok());
    let usb = UsbBus::new(chip.USBCTRL_REGS, chip.USBCTRL_DPRAM, clocks.usb_clock, true, resets);
    let port = Inbox(serial::start(uart, usb, timer));

    let sda: gpio::Pin<_, gpio::FunctionI2C, gpio::PullUp> = pins.gpio4.reconfigure();
    let scl: gpio::Pin<_, gpio::FunctionI2C, gpio::PullUp> = pins.gpio5.reconfigure();
    let i2c = I2C::i2c0(chip.I2C0, sda, scl, 400.kHz(), resets, clocks.system_clock.freq());
    let show = screen::start(bus::Bus::new(i2c, timer));

    runtime::run(&mut Device::new(port, ReadOnly(agent_flash()), Pico(timer)), show)
}

fn agent_flash() -> &'static [u8] {
    let region = Hardware::Pico.agent_flash();
    let start = core::ptr::with_exposed_provenance(region.start as usize);
    // SAFETY: The region is mapped flash, which only the boot ROM writes.
    unsafe { core::slice::from_raw_parts(start, region.len()) }
}

/// Only wakes the main loop.
#[cortex_m_rt::exception]
fn SysTick() {}
