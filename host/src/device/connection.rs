//! The host's end of the link: one request at a time, repeated until it is answered.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use lanefall_protocol::{
    BAUD_RATE, DeviceError, Frame, FrameError, PROTOCOL, Receiver, Reply, Request,
};
use serialport::SerialPort;

use super::discovery;
use crate::error::{Error, Message, Result, invalid, message};

/// How long to wait before sending a request again.
const RETRY: Duration = Duration::from_millis(250);

/// How long a board may be silent before the host gives up.
/// [`Hardware::check`](lanefall_protocol::Hardware::check) refuses any search that would come near
/// this.
pub(super) const TIMEOUT: Duration = Duration::from_secs(6);

pub(super) struct Connection {
    name: String,
    port: Box<dyn SerialPort>,
    receiver: Receiver,
    id: u32,
    /// How long the board may be silent.
    pub timeout: Duration,
}

impl Connection {
    pub fn open(name: &str, timeout: Duration) -> Result<Self> {
        let port = serialport::new(name, BAUD_RATE).timeout(RETRY / 5).open().map_err(|error| {
            let cause = match error.description.as_str() {
                "Not a typewriter" => "it is not a serial port",
                _ if error.kind == serialport::ErrorKind::NoDevice => "it is in use, or unplugged",
                "Permission denied" if cfg!(target_os = "linux") => {
                    "permission denied; join its group, which is usually `dialout`, and log in again"
                }
                other => other,
            };
            Error::input(format!("cannot open the port {name}: {cause}"))
        })?;
        // The first id is random, so that the board does not mistake this program's first request
        // for a repeat of an earlier program's last one.
        let id = RandomState::new().hash_one(()) as u32;
        Ok(Self { name: name.into(), port, receiver: Receiver::default(), id, timeout })
    }

    /// Sends a request, and returns its reply. If the board refuses the request, that is an error.
    pub fn ask(&mut self, request: &Request) -> Result<Reply> {
        self.id = self.id.wrapping_add(1);
        let frame = Frame::new(self.id, request);
        let mut last_heard = Instant::now();
        while last_heard.elapsed() < self.timeout {
            let reply = self.exchange(&frame).map_err(|error| {
                Error::failed(format!("lost the connection to {}: {error}", self.name))
            })?;
            match reply {
                None => {}
                Some(Ok(Reply::Busy)) => last_heard = Instant::now(),
                Some(Ok(Reply::Refused(error))) => return Err(self.refused(error)),
                Some(Ok(reply)) => return Ok(reply),
                Some(Err(FrameError::Unreadable)) => return Err(self.unexpected_reply()),
                Some(Err(FrameError::Protocol(theirs))) => {
                    return Err(Error::failed(format!(
                        "the board on {} speaks protocol {theirs}, and this program {PROTOCOL}; \
                         use firmware and `lanefall` of the same release",
                        self.name
                    )));
                }
            }
        }
        let advice = match discovery::foreign_device_on(&self.name) {
            Some(device) => format!("it is another kind of device, {device}"),
            None => "check the port, the wiring, and that the board runs Lanefall's firmware, \
                     which `lanefall flash` puts on it through its drive"
                .into(),
        };
        let (name, seconds) = (&self.name, self.timeout.as_secs());
        Err(Error::failed(format!("no answer from {name} in {seconds} seconds; {advice}")))
    }

    /// Sends a frame, and listens until it is answered or due to be sent again.
    fn exchange(&mut self, frame: &Frame) -> io::Result<Option<Result<Reply, FrameError>>> {
        let sent = Instant::now();
        ignore_timeout(self.port.write_all(frame.as_bytes()))?;
        let (mut bytes, mut latest) = ([0; 512], None);
        while sent.elapsed() < RETRY && matches!(latest, None | Some(Ok(Reply::Busy))) {
            let count = match ignore_timeout(self.port.read(&mut bytes))? {
                Some(0) => return Err(ErrorKind::UnexpectedEof.into()),
                count => count.unwrap_or(0),
            };
            let frames = bytes[..count].iter().filter_map(|&byte| self.receiver.push(byte));
            let replies = frames.filter_map(|(id, reply)| (id == self.id).then_some(reply));
            latest = replies.last().or(latest);
        }
        Ok(latest)
    }

    fn refused(&self, error: DeviceError) -> Error {
        let message = format!("the board on {} refused: {error}", self.name);
        match error {
            DeviceError::Flash | DeviceError::OutOfSequence | DeviceError::Unreadable => {
                Error::failed(message)
            }
            DeviceError::TooLarge { .. } => {
                invalid! { "{message}. A file on its drive may be twice as large, so " (through_the_drive()) }
            }
            DeviceError::NeedsBootDrive => invalid! { "{message}, so " (through_the_drive()) },
            _ => Error::input(message),
        }
    }

    /// Makes the error for a reply of the wrong kind for its request.
    pub fn unexpected_reply(&self) -> Error {
        Error::failed(format!("the board on {} gave an answer that makes no sense", self.name))
    }
}

/// The advice for what a board cannot take over its serial port.
pub(crate) fn through_the_drive() -> Message {
    message! { "mount a micro:bit's drive, or hold a Pico's BOOTSEL button while you plug it in, and flash \
    without " [port] }
}

fn ignore_timeout<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}
