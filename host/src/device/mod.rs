//! Puts agents on microcontroller boards: it makes images and firmware files, finds the boards that
//! are plugged in, and talks to them.

pub(crate) mod board_file;
#[cfg(feature = "cli")]
mod connection;
#[cfg(feature = "cli")]
pub(crate) mod discovery;
#[cfg(feature = "cli")]
pub(crate) mod drive;
pub(crate) mod elf;
mod hex;
#[cfg(feature = "cli")]
pub(crate) mod image;
#[cfg(feature = "cli")]
mod remote;
mod uf2;

#[cfg(feature = "cli")]
pub(crate) use remote::RemoteDevice;

/// Bytes, and the address in flash that they go to.
type Segment<'a> = (u32, &'a [u8]);
