//! Finds the boards that are plugged in, by their boot drives and the USB ids of their serial ports.
//! It opens no port.

use lanefall_protocol::{Hardware, PICO_USB_ID, PICO_USB_SERIAL_PREFIX};
use serialport::{SerialPortInfo, SerialPortType, UsbPortInfo};

use super::drive::{BootDrive, microbit_with_id, mount_points};
use crate::error::{Error, Message, Result, invalid, message};
use crate::text::printable;

/// The vendor and product of every board whose interface chip runs DAPLink, as a micro:bit's does.
const DAPLINK_USB_ID: (u16, u16) = (0x0d28, 0x0204);

/// A board that is plugged in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Attached {
    /// A Pico that waits for a file, or a micro:bit, which has a serial port at the same time.
    Drive(BootDrive, Option<BoardPort>),
    /// A Pico that runs the firmware, or a micro:bit whose drive is not mounted.
    Port(BoardPort),
}

/// A serial port that belongs to a board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BoardPort {
    pub name: String,
    /// A micro:bit's version and unique id. The port of a Pico does not say which Pico it is.
    microbit: Option<(Hardware, String)>,
}

/// Finds the board that is plugged in. It is an error if there is none, or more than one.
pub(crate) fn find_board() -> Result<Attached> {
    let (mut drives, mut passed_over) = (Vec::new(), String::new());
    for path in mount_points() {
        match BootDrive::identify(&path) {
            Ok(drive) => drives.extend(drive),
            Err(error) => passed_over += &format!("\n  {error}."),
        }
    }
    // A board may still be found by its drive.
    let ports = board_ports().unwrap_or_else(|error| {
        passed_over += &format!("\n  {error}.");
        Vec::new()
    });
    let if_none = message!(
        "found no board.{passed_over}
  A Pico without Lanefall's firmware: hold its BOOTSEL button while you plug it in.
  Any board: use a USB cable that carries data, and see that the board's drive is mounted.
  Or name the board with " [drive = "DIR"] " or " [port = "PORT"] ", or write a file with "
        [board] " and " [out] "."
    );
    only_one(pair_up(drives, ports), Attached::choice, if_none)
}

/// Finds the name of a board's serial port. It is an error if there is none, or more than one.
pub(crate) fn find_port() -> Result<String> {
    let name_it = || message! { "name the board's port with " [port = "PORT"] };
    let ports = board_ports().map_err::<Error, _>(|error| invalid! { "{error}; " (name_it()) })?;
    let if_none = message! { "found no board's serial port. Plug in a board that `lanefall flash` has set up, or " (
        name_it()
    ) };
    Ok(only_one(ports, BoardPort::choice, if_none)?.name)
}

/// Finds the serial port of the board that was given a file on this drive. A Pico has no port while it has
/// a drive, so its port is the one that was not among the `earlier` ones.
pub(super) fn port_of(drive: &BootDrive, earlier: &[BoardPort]) -> Result<String> {
    let mut ports = board_ports()?;
    ports.retain(|port| match drive.hardware {
        Hardware::Pico | Hardware::Pico2 => port.microbit.is_none() && !earlier.contains(port),
        Hardware::Microbit | Hardware::Microbit2 => port.belongs_to(drive),
    });
    Ok(only_one(ports, BoardPort::choice, "its serial port did not appear".into())?.name)
}

/// Lists the serial ports of all the boards that are plugged in.
pub(super) fn board_ports() -> Result<Vec<BoardPort>> {
    usb_ports().map(boards_among)
}

/// Describes the USB device behind a serial port, if it is known not to be a board.
pub(super) fn foreign_device_on(name: &str) -> Option<String> {
    let (name, usb) = usb_ports().ok()?.into_iter().find(|(other, _)| other == name)?;
    let product = printable(usb.product.as_deref().unwrap_or_default());
    let description = format!("with the USB id {:04x}:{:04x} {product}", usb.vid, usb.pid);
    BoardPort::recognise(name, usb).is_none().then(|| description.trim_end().into())
}

/// Returns the one thing that was found. If there are several, the error gives the `choice` of each.
fn only_one<T>(mut found: Vec<T>, choice: fn(&T) -> Message, if_none: Message) -> Result<T> {
    let count = found.len();
    if count > 1 {
        let heading = message!("found {count} boards; choose one:");
        let list = found.iter().fold(heading, |list, board| list.then("\n  ").then(choice(board)));
        return Err(invalid!((list)));
    }
    found.pop().ok_or_else(|| invalid!((if_none)))
}

fn usb_ports() -> Result<Vec<(String, UsbPortInfo)>> {
    const LINUX_PORTS: &str = "/sys/class/tty";

    let unlisted =
        |cause| Error::failed(format!("this system cannot list its serial ports: {cause}"));
    // `serialport` panics if it cannot read this folder, which some containers lack.
    if cfg!(target_os = "linux") {
        std::fs::read_dir(LINUX_PORTS)
            .map_err(|error| unlisted(format!("{LINUX_PORTS}: {error}")))?;
    }
    let usb = |SerialPortInfo { port_name, port_type }| match port_type {
        SerialPortType::UsbPort(usb) => Some((port_name, usb)),
        _ => None,
    };
    let ports = serialport::available_ports().map_err(|error| unlisted(error.description))?;
    Ok(ports.into_iter().filter_map(usb).collect())
}

fn boards_among(ports: Vec<(String, UsbPortInfo)>) -> Vec<BoardPort> {
    // macOS lists each port twice, as `/dev/cu.…` and as `/dev/tty.…`.
    let ports = ports.into_iter().filter(|(name, _)| !name.starts_with("/dev/tty."));
    let mut ports: Vec<_> =
        ports.filter_map(|(name, usb)| BoardPort::recognise(name, usb)).collect();
    ports.sort_by(|first, second| first.name.cmp(&second.name));
    ports
}

/// Lists each board once, by matching each micro:bit's drive with its serial port.
fn pair_up(drives: Vec<BootDrive>, mut ports: Vec<BoardPort>) -> Vec<Attached> {
    let mut boards = Vec::new();
    for drive in drives {
        let own = ports.iter().position(|port| port.belongs_to(&drive));
        boards.push(Attached::Drive(drive, own.map(|index| ports.remove(index))));
    }
    boards.into_iter().chain(ports.into_iter().map(Attached::Port)).collect()
}

impl BoardPort {
    /// Tells whether a port is a board's. Other devices share the USB ids of both kinds of board,
    /// so the serial number must match too.
    fn recognise(name: String, usb: UsbPortInfo) -> Option<Self> {
        let serial = usb.serial_number.unwrap_or_default().to_lowercase();
        match (usb.vid, usb.pid) {
            DAPLINK_USB_ID => {
                Some(Self { name, microbit: Some((microbit_with_id(&serial)?, serial)) })
            }
            PICO_USB_ID => {
                // Windows gives a serial number only as far as its first dot.
                let is_ours = serial.starts_with(PICO_USB_SERIAL_PREFIX)
                    || PICO_USB_SERIAL_PREFIX.split('.').next() == Some(&serial);
                is_ours.then_some(Self { name, microbit: None })
            }
            _ => None,
        }
    }

    fn belongs_to(&self, drive: &BootDrive) -> bool {
        self.microbit.as_ref().is_some_and(|(hardware, id)| {
            *hardware == drive.hardware
                && drive.unique_id.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(id))
        })
    }

    /// The setting that chooses this port, and what is on the port.
    fn choice(&self) -> Message {
        let title = self.microbit.as_ref().map_or("Pico or Pico 2", |(board, _)| board.title());
        message!([port = printable(&self.name)] "  (a {title})")
    }
}

impl Attached {
    /// The setting that chooses this board, and which board it is.
    fn choice(&self) -> Message {
        match self {
            Self::Port(port) => port.choice(),
            Self::Drive(BootDrive { path, hardware, .. }, _) => {
                let title = hardware.title();
                message!([drive = printable(&path.to_string_lossy())] "  (a {title})")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn port(
        name: &str,
        (vid, pid): (u16, u16),
        serial: &str,
        product: &str,
    ) -> (String, UsbPortInfo) {
        let [serial_number, product] = [serial, product].map(|text| Some(text.into()));
        (name.into(), UsbPortInfo { vid, pid, serial_number, manufacturer: None, product })
    }

    #[test]
    fn a_boards_port_is_known_on_each_system_and_no_other_is() {
        let serial = "lanefall.invalid:E66038B713452A2F";
        let ports = boards_among(vec![
            port("/dev/cu.usbmodem1", PICO_USB_ID, serial, "Lanefall Pico 2"),
            port("/dev/tty.usbmodem1", PICO_USB_ID, serial, "Lanefall Pico 2"),
            port("/dev/ttyACM0", PICO_USB_ID, serial, "Lanefall Pico"),
            port("/dev/ttyACM1", PICO_USB_ID, "example.com:1", "Serial port"),
            port("/dev/ttyACM2", DAPLINK_USB_ID, "0240000034544e45", "DAPLink CMSIS-DAP"),
            port("/dev/ttyUSB0", (0x0403, 0x6001), serial, "Lanefall Pico"),
            port("COM3", PICO_USB_ID, "LANEFALL", "USB Serial Device (COM3)"),
            port("COM4", DAPLINK_USB_ID, "9904360258994E45", "USB Serial Device (COM4)"),
        ]);
        let names: Vec<_> = ports.iter().map(|port| &port.name).collect();
        assert_eq!(names, ["/dev/cu.usbmodem1", "/dev/ttyACM0", "COM3", "COM4"]);
    }

    #[test]
    fn a_microbits_drive_and_port_are_one_board() {
        let drive = |hardware, id: Option<&str>| BootDrive {
            path: "drive".into(),
            hardware,
            unique_id: id.map(String::from),
        };
        let count = |drive| {
            let ports = boards_among(vec![port("COM4", DAPLINK_USB_ID, "9900AB", "")]);
            pair_up(vec![drive], ports).len()
        };
        assert_eq!(count(drive(Hardware::Microbit, Some("9900ab"))), 1);
        assert_eq!(count(drive(Hardware::Microbit, None)), 1);
        assert_eq!(count(drive(Hardware::Microbit, Some("9900cd"))), 2);
        assert_eq!(count(drive(Hardware::Pico, None)), 2);
    }
}
