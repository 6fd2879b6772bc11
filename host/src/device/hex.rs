//! The files for a micro:bit: Intel HEX for one version of the board, and Universal Hex for both.
//!
//! Universal Hex is Intel HEX with more kinds of record. A v1 ignores those kinds, so the v2's data go in
//! them. The format is the "512 byte aligned sections" of
//! <https://github.com/microbit-foundation/spec-universal-hex>.
//!
//! Segments must be in order of address, and each must start at a multiple of 32.

use std::fmt::Write;

use super::Segment;

/// The size of a block of the drive. Each section fills whole blocks, so that a board can skip the
/// section for the other version a block at a time.
const BLOCK: usize = 512;

/// The most bytes of data in one record that a micro:bit accepts.
const RECORD_DATA: usize = 32;

/// The characters of a record that has no data, with its line end. Each byte of data adds two.
const EMPTY_RECORD: usize = 12;

/// The kinds of record.
#[derive(Clone, Copy)]
enum Record {
    Data = 0x00,
    EndOfFile = 0x01,
    UpperAddress = 0x04,
    BlockStart = 0x0a,
    BlockEnd = 0x0b,
    Padding = 0x0c,
    CustomData = 0x0d,
}

/// Encodes an Intel HEX file.
pub(super) fn plain(segments: &[Segment<'_>]) -> Vec<u8> {
    let mut file = String::new();
    add_record(&mut file, Record::UpperAddress, 0, &[0, 0]);
    add_data(&mut file, Record::Data, segments);
    add_record(&mut file, Record::EndOfFile, 0, &[]);
    file.into_bytes()
}

/// Encodes a Universal Hex file from the segments for a v1 and those for a v2.
pub(super) fn universal(v1: &[Segment<'_>], v2: &[Segment<'_>]) -> Vec<u8> {
    let mut file = String::new();
    add_section(&mut file, 0x9900, Record::Data, v1);
    add_section(&mut file, 0x9903, Record::CustomData, v2);
    add_record(&mut file, Record::EndOfFile, 0, &[]);
    file.into_bytes()
}

/// Adds the records of some segments, after a record that has set the upper address to 0.
fn add_data(file: &mut String, kind: Record, segments: &[Segment<'_>]) {
    let mut upper_address = 0;
    for &(start, bytes) in segments {
        for (address, data) in (start..).step_by(RECORD_DATA).zip(bytes.chunks(RECORD_DATA)) {
            if (address >> 16) as u16 != upper_address {
                upper_address = (address >> 16) as u16;
                add_record(file, Record::UpperAddress, 0, &upper_address.to_be_bytes());
            }
            add_record(file, kind, address as u16, data);
        }
    }
}

fn add_section(file: &mut String, board_id: u16, kind: Record, segments: &[Segment<'_>]) {
    add_record(file, Record::UpperAddress, 0, &[0, 0]);
    add_record(file, Record::BlockStart, 0, &[board_id, 0xc0de].map(u16::to_be_bytes).concat());
    add_data(file, kind, segments);

    // How many bytes of data one more record would need, to end the section exactly at the end of a
    // block.
    let missing = |file: &str| {
        let length = file.len() + EMPTY_RECORD;
        (length.next_multiple_of(BLOCK) - length) / 2
    };
    while missing(file) > RECORD_DATA {
        let count = (missing(file) - EMPTY_RECORD / 2).min(RECORD_DATA);
        add_record(file, Record::Padding, 0, &vec![0xff; count]);
    }
    add_record(file, Record::BlockEnd, 0, &vec![0xff; missing(file)]);
}

fn add_record(file: &mut String, kind: Record, address: u16, data: &[u8]) {
    let bytes = [&[data.len() as u8][..], &address.to_be_bytes(), &[kind as u8], data].concat();
    let checksum = bytes.iter().fold(0, |sum: u8, &byte| sum.wrapping_sub(byte));
    file.push(':');
    for byte in bytes.into_iter().chain([checksum]) {
        // Writing to a string cannot fail.
        let _ = write!(file, "{byte:02X}");
    }
    file.push('\n');
}
