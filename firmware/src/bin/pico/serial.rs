//! UART0 and USB serial as one port. A reply goes out on whichever was last heard from.

use core::cell::RefCell;
use core::sync::atomic::{AtomicBool, Ordering};

use cortex_m::interrupt::{Mutex, free};
use lanefall_firmware::runtime;
use rp2040_hal::Timer;
use rp2040_hal::gpio::bank0::{Gpio0, Gpio1};
use rp2040_hal::gpio::{FunctionUart, Pin, PullUp};
use rp2040_hal::pac::{Interrupt, NVIC, UART0, interrupt};
use rp2040_hal::uart::{Enabled, Reader, UartPeripheral};
use rp2040_hal::usb::UsbBus;
use usb_device::bus::UsbBusAllocator;
use usb_device::prelude::*;
use usbd_serial::{SerialPort, USB_CLASS_CDC};

/// Pulled up, so that with nothing wired the line is idle.
type Pins = (Pin<Gpio0, FunctionUart, PullUp>, Pin<Gpio1, FunctionUart, PullUp>);

/// The pair that V-USB shares out to serial ports that are told apart by name.
const USB_ID: UsbVidPid = UsbVidPid(0x16c0, 0x27dd);

/// How long a reply may wait for a USB host that has stopped reading.
const USB_PATIENCE_MICROS: u64 = 100_000;

struct Usb {
    device: UsbDevice<'static, UsbBus>,
    serial: SerialPort<'static, UsbBus>,
}

/// Something that the main loop shares with an interrupt.
type Shared<T> = Mutex<RefCell<Option<T>>>;

static UART: Shared<Reader<UART0, Pins>> = Mutex::new(RefCell::new(None));
static USB: Shared<Usb> = Mutex::new(RefCell::new(None));
static USB_WAS_LAST: AtomicBool = AtomicBool::new(false);

fn with<T, R>(shared: &Shared<T>, work: impl FnOnce(&mut T) -> R) -> Option<R> {
    free(|cs| shared.borrow(cs).borrow_mut().as_mut().map(work))
}

/// Starts receiving, and gives the function that sends.
pub fn start(
    uart: UartPeripheral<Enabled, UART0, Pins>,
    bus: UsbBus,
    timer: Timer,
) -> impl FnMut(&[u8]) {
    let (mut reader, writer) = uart.split();
    reader.enable_rx_interrupt();

    let bus = cortex_m::singleton!(: UsbBusAllocator<UsbBus> = UsbBusAllocator::new(bus));
    let bus = &*defmt::unwrap!(bus);
    let serial = SerialPort::new(bus);
    let names = StringDescriptors::default().manufacturer("Lanefall").product("Lanefall Pico");
    let builder = UsbDeviceBuilder::new(bus, USB_ID).device_class(USB_CLASS_CDC);
    let builder = builder.strings(&[names]).and_then(|builder| builder.max_packet_size_0(64));
    let device = defmt::unwrap!(builder.ok()).build();

    free(|cs| {
        UART.borrow(cs).replace(Some(reader));
        USB.borrow(cs).replace(Some(Usb { device, serial }));
    });
    // SAFETY: No critical section is open.
    unsafe {
        NVIC::unmask(Interrupt::UART0_IRQ);
        NVIC::unmask(Interrupt::USBCTRL_IRQ);
    }

    move |bytes| match USB_WAS_LAST.load(Ordering::Relaxed) {
        true => write_usb(bytes, timer),
        false => writer.write_full_blocking(bytes),
    }
}

fn write_usb(mut bytes: &[u8], timer: Timer) {
    let deadline = timer.get_counter().ticks() + USB_PATIENCE_MICROS;
    while !bytes.is_empty() && timer.get_counter().ticks() < deadline {
        let written = with(&USB, |usb| usb.serial.write(bytes).unwrap_or(0));
        bytes = &bytes[written.unwrap_or(0)..];
    }
}

fn deliver(bytes: &[u8], from_usb: bool) {
    USB_WAS_LAST.store(from_usb, Ordering::Relaxed);
    bytes.iter().copied().for_each(runtime::deliver);
}

#[interrupt]
fn UART0_IRQ() {
    with(&UART, |reader| {
        let mut bytes = [0; 32];
        // An error drops some bytes, which the frame's checksum will notice. While more are
        // waiting, the interrupt comes again.
        if let Ok(count) = reader.read_raw(&mut bytes) {
            deliver(&bytes[..count], false);
        }
    });
}

#[interrupt]
fn USBCTRL_IRQ() {
    with(&USB, |Usb { device, serial }| {
        device.poll(&mut [serial]);
        let mut bytes = [0; 64];
        while let Ok(count @ 1..) = serial.read(&mut bytes) {
            deliver(&bytes[..count], true);
        }
    });
}
