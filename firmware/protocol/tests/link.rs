//! Frames, and the limits of the boards.

use std::fmt::Debug;
use std::num::NonZeroU8;

use lanefall_engine::{Agent, Feature, Rules, Search, Weights};
use lanefall_protocol::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The CRC-32 of zlib, a bit at a time.
fn crc32(bytes: &[u8]) -> [u8; 4] {
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    (!bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))).to_le_bytes()
}

fn receive<M: Message>(bytes: &[u8]) -> Vec<(u32, Result<M, FrameError>)> {
    let mut receiver = Receiver::default();
    bytes.iter().filter_map(|&byte| receiver.push(byte)).collect()
}

/// Frames short contents as the manual says, without the engine or a COBS library.
fn by_hand(contents: &[u8]) -> Vec<u8> {
    let checked = [contents, &crc32(contents)].concat();
    let runs = checked.split(|&byte| byte == 0).map(|run| [&[run.len() as u8 + 1], run].concat());
    [0].into_iter().chain(runs.flatten()).chain([0]).collect()
}

#[test]
fn a_frame_is_as_documented() {
    let frame = Frame::new(0x0102, &Request::Begin { length: 300 });
    assert_eq!(frame.as_bytes(), by_hand(&[b'H', PROTOCOL, 2, 1, 0, 0, 1, 0xac, 0x02]));
}

/// `lanefall device save` carries an agent over from any earlier firmware, so these messages never change.
#[test]
fn the_messages_that_read_an_agent_are_fixed() {
    let frame = |sender, body: &[u8]| by_hand(&[&[sender, 1, 7, 0, 0, 0], body].concat());
    assert_eq!(Frame::new(7, &Request::Info).as_bytes(), frame(b'H', &[0]));
    assert_eq!(
        Frame::new(7, &Request::Read { offset: 192 }).as_bytes(),
        frame(b'H', &[4, 0xc0, 1])
    );
    assert_eq!(
        receive::<Reply>(&frame(b'D', &[4, 2, 8, 9])),
        [(7, Ok(Reply::Bytes([8, 9].into())))]
    );

    let body = [&b"\x03\x00\x01v\x0a\x0b\x0c\x01a\x5b\x0d"[..], &[1; 16], &[0, 2, 3, 4]].concat();
    let [(7, Ok(Reply::Info(Info { hardware, agent, .. })))] =
        &receive::<Reply>(&frame(b'D', &body))[..]
    else {
        panic!("the reply is not understood");
    };
    assert_eq!((*hardware, agent.length, agent.checksum), (Hardware::Microbit, 91, 13));
    assert_eq!(agent.fallback, None);
}

#[test]
fn another_protocol_is_told_apart_from_nonsense_and_an_echo_is_ignored() {
    let read = |protocol, body| receive::<Reply>(&by_hand(&[b'D', protocol, 7, 0, 0, 0, body]));
    assert_eq!(read(PROTOCOL, 0), [(7, Ok(Reply::Done))]);
    assert_eq!(read(PROTOCOL, 99), [(7, Err(FrameError::Unreadable))]);
    assert_eq!(read(200, 0), [(7, Err(FrameError::Protocol(200)))]);
    assert_eq!(receive::<Reply>(Frame::new(7, &Request::Info).as_bytes()), []);
}

#[test]
fn the_largest_messages_fit_a_frame() {
    fn check<M: Message + PartialEq + Debug>(message: M) {
        assert_eq!(receive(Frame::new(!0, &message).as_bytes()), [(!0, Ok(message))]);
    }
    fn full<T: Clone, const N: usize>(item: T) -> heapless::Vec<T, N> {
        std::iter::repeat_n(item, N).collect()
    }
    fn text<const N: usize>() -> heapless::String<N> {
        std::iter::repeat_n('x', N).collect()
    }
    let settings = [!0; 16];
    check(Request::Write { offset: !0, bytes: full(!0) });
    check(Request::Start(GameSetup { settings, seed: !0, max_pieces: !0, max_lines: !0 }));
    check(Reply::Bytes(full(!0)));
    let record = MoveRecord { piece: !0, cells: [[!0; 2]; 4], lines: !0, score: !0 };
    check(Reply::Moves(Moves { moves: full(record), micros: !0 }));
    check(Reply::Over(GameResult { pieces: !0, lines: !0, score: !0, died: true, rows: full(!0) }));
    let fallback = Some(DeviceError::TooLarge { length: !0, capacity: !0 });
    check(Reply::Info(Info {
        hardware: Hardware::Pico,
        version: text(),
        capacity: !0,
        flash_used: !0,
        ram_used: !0,
        agent: AgentInfo { name: text(), length: !0, checksum: !0, settings, fallback },
        game: !0,
        pieces: !0,
        lines: !0,
    }));
}

#[test]
fn a_board_refuses_searches_beyond_it() {
    let check = |hardware: Hardware, depth, beam| {
        let weights = Weights::new(&[(Feature::Holes, -1.0)]).unwrap();
        let search = Search::to_depth(depth).unwrap().with_beam(NonZeroU8::new(beam));
        hardware.check(&Agent::new(weights.evaluator()).with_search(search), Rules::default())
    };
    assert_eq!(check(Hardware::Microbit, 2, 0), Ok(()));
    assert_eq!(check(Hardware::Microbit, 3, 1), Err(DeviceError::TooDeep { depth: 3, most: 2 }));
    assert_eq!(check(Hardware::Pico, 3, 255), Ok(()));
    assert_eq!(check(Hardware::Pico, 4, 4), Ok(()));
    assert_eq!(check(Hardware::Pico, 4, 0), Err(DeviceError::TooWide { depth: 4, most: 4 }));
    assert_eq!(check(Hardware::Pico, 5, 2), Err(DeviceError::TooWide { depth: 5, most: 1 }));
    assert_eq!(check(Hardware::Pico, 6, 1), Err(DeviceError::TooDeep { depth: 6, most: 5 }));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(0x7e7215),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_frame_gets_through_after_any_noise(
        noise in vec(prop_oneof![200 => 1..=255u8, 1 => Just(0)], 0..800),
        bytes in vec(any::<u8>(), 0..=CHUNK),
        (id, offset) in any::<(u32, u32)>(),
    ) {
        let request = Request::Write { offset, bytes: bytes.into_iter().collect() };
        let line = [&noise, Frame::new(id, &request).as_bytes()].concat();
        prop_assert_eq!(receive(&line), [(id, Ok(request))]);
    }

    #[test]
    fn a_damaged_frame_is_dropped(
        bytes in vec(any::<u8>(), 0..=CHUNK),
        place in any::<prop::sample::Index>(),
        flips in 1..=255u8,
    ) {
        let reply = Reply::Bytes(bytes.into_iter().collect());
        let mut line = Frame::new(1, &reply).as_bytes().to_vec();
        *place.get_mut(&mut line) ^= flips;
        prop_assert_eq!(receive::<Reply>(&line), []);
    }

    /// The checksum is made right, so that the arbitrary bytes reach the decoder of messages.
    #[test]
    fn any_body_is_read_or_called_unreadable(
        variant in 0..8u8,
        body in vec(prop_oneof![0..4u8, any::<u8>()], 0..230),
    ) {
        let frame = |sender| by_hand(&[&[sender, PROTOCOL, 9, 0, 0, 0, variant][..], &body].concat());
        let (requests, replies) = (receive::<Request>(&frame(b'H')), receive::<Reply>(&frame(b'D')));
        prop_assert!(matches!(requests[..], [(9, Ok(_) | Err(FrameError::Unreadable))]));
        prop_assert!(matches!(replies[..], [(9, Ok(_) | Err(FrameError::Unreadable))]));
    }
}
