//! Agent images: the stored sample, damage, and images from the future.

use std::num::NonZeroU8;

use lanefall_engine::Feature::{Holes, LandingHeight, Lines};
use lanefall_engine::ImageError::*;
use lanefall_engine::unstable::write_image;
use lanefall_engine::{
    Agent, Caps, Feature, Game, GameId, Image, Lookahead, Rules, Search, Weights,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::arbitrary;

const SAMPLE: &[u8] = include_bytes!("../data/image-v1.bin");

/// The CRC-32 of zlib, a bit at a time.
pub fn crc32(bytes: &[u8]) -> [u8; 4] {
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    (!bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift))).to_le_bytes()
}

/// The sample, changed, and with its length and checksum put right.
fn edited(edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = SAMPLE.to_vec();
    edit(&mut bytes);
    let length = bytes.len() as u32;
    bytes[8..12].copy_from_slice(&length.to_le_bytes());
    let checksum = crc32(&bytes[8..]);
    bytes[4..8].copy_from_slice(&checksum);
    bytes
}

fn written(name: &str, rules: Rules, agent: &Agent<'_>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_image(name, rules, agent, &mut bytes);
    bytes
}

fn play(agent: &Agent<'_>, rules: Rules) -> Game {
    let mut game = Game::new(rules, GameId::new(1, 0)).with_caps(Caps::NONE.with_pieces(30));
    while game.step(agent).is_some() {}
    game
}

#[test]
fn format_1_is_read_and_written_as_it_always_was() {
    let weights = Weights::new(&[(Holes, -4.0), (LandingHeight, -1.0), (Lines, 1.0)]).unwrap();
    let search = Search::to_depth(2).unwrap().with_lookahead(Lookahead::Worst);
    let agent = Agent::new(weights.evaluator()).with_search(search.with_beam(NonZeroU8::new(5)));
    let rules = Rules::classic(12).unwrap();

    let in_flash = [SAMPLE, &[0xff; 9]].concat();
    let image = Image::parse(&in_flash).unwrap();
    assert_eq!((image.name(), image.rules(), image.as_bytes()), ("señor", rules, SAMPLE));
    assert_eq!(image.agent().search(), agent.search());
    assert_eq!(play(&image.agent(), rules), play(&agent, rules));
    assert_eq!(written("señor", rules, &agent), SAMPLE);
}

#[test]
fn any_flipped_bit_or_missing_end_is_called_damage() {
    for bit in 0..8 * SAMPLE.len() {
        let mut bytes = SAMPLE.to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(matches!(Image::parse(&bytes), Err(NotAnImage | Truncated | Checksum)), "{bit}");
        assert!(matches!(Image::parse(&SAMPLE[..bit / 8]), Err(NotAnImage | Truncated)), "{bit}");
    }
}

#[test]
fn what_this_release_cannot_play_is_refused_with_the_reason() {
    let next_feature = Feature::ALL.len() as u8;
    for (place, byte, error) in [
        (12, 200, TooNew(200)),
        (12, 0, Malformed),
        (14, 200, UnknownEvaluator(200)),
        (16, 200, UnknownSetting(0)),
        (17, 3, UnknownSetting(1)),
        (18, 0, UnknownSetting(2)),
        (19, 200, UnknownSetting(3)),
        (21, 7, UnknownSetting(5)),
        (22, 2, UnknownSetting(6)),
        (23, 1, UnknownSetting(7)),
        (24, 18, UnknownSetting(8)),
        (26, 1, UnknownSetting(10)),
        (28, 21, UnknownSetting(12)),
        (29, 1, UnknownSetting(13)),
        (14, 3, Malformed),
        (14, 11, Malformed),
        (31, 1, UnknownSetting(15)),
        (32, 0xff, Malformed),
        (67, 0, Malformed),
        (67, 11, Malformed),
        (70, next_feature, UnknownFeature(next_feature)),
    ] {
        let bytes = edited(|bytes| bytes[place] = byte);
        assert_eq!(Image::parse(&bytes).unwrap_err(), error, "byte {place}");
    }
    for length in [14, 63, 64, 65, 72] {
        assert_eq!(Image::parse(&edited(|bytes| bytes.truncate(length))).unwrap_err(), Malformed);
    }
}

proptest! {
    #![proptest_config(arbitrary::config(500))]

    #[test]
    fn an_image_plays_as_its_agent(weights in arbitrary::weights(), name in "\\PC{0,40}") {
        let weights = Weights::new(&weights).unwrap();
        let (agent, rules) = (Agent::new(weights.evaluator()), Rules::default());
        let bytes = written(&name, rules, &agent);
        let image = Image::parse(&bytes).unwrap();
        prop_assert!(name.starts_with(image.name()) && image.name().len() >= name.len().min(29));
        prop_assert_eq!(play(&image.agent(), rules), play(&agent, rules));
    }

    #[test]
    fn arbitrary_bytes_are_refused(kept in 0..20usize, bytes in vec(any::<u8>(), 8..200)) {
        let bytes = [&SAMPLE[..kept], &bytes].concat();
        prop_assert!(Image::parse(&bytes).is_err());
    }

    /// With the checksum right, so that the bytes reach everything behind it.
    #[test]
    fn whatever_is_accepted_plays_and_is_written_back_the_same(
        changes in vec((any::<Index>(), prop_oneof![0..20u8, any::<u8>()]), 0..4),
        more in vec(any::<u8>(), 0..4),
    ) {
        let bytes = edited(|bytes| {
            bytes.extend(more);
            changes.iter().for_each(|(place, byte)| *place.get_mut(bytes) = *byte);
        });
        if let Ok(image) = Image::parse(&bytes) {
            let again = written(image.name(), image.rules(), &image.agent());
            prop_assert_eq!((&again[8..32], &again[64..]), (&bytes[8..32], &bytes[64..]));
            let game = play(&image.agent().with_search(Search::GREEDY), image.rules());
            prop_assert!(game.outcome().pieces > 0);
        }
    }
}
