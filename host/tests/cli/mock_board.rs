//! The firmware's library on mock hardware, behind a pseudo-terminal.

use std::io::{Read, Write};
use std::time::Duration;

use lanefall_firmware::Device;
use lanefall_firmware::mock::{MockFlash, MockPlatform, MockPort};
use serialport::{SerialPort, TTYPort};

use crate::support::{Ran, Sandbox};

/// Runs a command on a port. `answer` gets what comes, and gives what to send.
pub fn talk(arguments: &str, mut answer: impl FnMut(&[u8]) -> Vec<u8>) -> Ran {
    let (mut line, port) = TTYPort::pair().unwrap();
    line.set_timeout(Duration::from_millis(10)).unwrap();
    let arguments = format!("{arguments} --port {}", port.name().unwrap());
    let command = std::thread::spawn(move || Sandbox::new().run(&arguments));
    let mut bytes = [0; 1024];
    while !command.is_finished() {
        let Ok(count) = line.read(&mut bytes) else { continue };
        line.write_all(&answer(&bytes[..count])).unwrap();
    }
    command.join().unwrap()
}

/// Boots a board, which turns the bytes that it gets into those that it sends.
pub fn board(flash: &mut MockFlash) -> impl FnMut(&[u8]) -> Vec<u8> {
    let port = MockPort::default();
    let mut device = Device::new(port.clone(), flash, MockPlatform::default());
    move |bytes| {
        port.send(bytes);
        while device.poll().is_some() || !port.is_drained() {}
        port.take()
    }
}
