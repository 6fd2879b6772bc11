//! An agent that is compiled into a program plays the moves of its image.

use lanefall::engine::{Embed, Game, GameId, Image, ImageError, RuleSet, Rules};

fn plays_as_its_image<E: Embed>(moves: usize) {
    let (embedded, image) = (E::open().unwrap(), Image::parse(E::IMAGE).unwrap());
    assert_eq!(embedded.rules(), image.rules());
    let mut games = [(); 2].map(|()| Game::new(image.rules(), GameId::new(7, 0)));
    for nth in 0..moves {
        assert_eq!(
            embedded.step(&mut games[0]),
            games[1].step(&image.agent()),
            "move {nth} of {image:?}"
        );
    }
    assert_eq!(games[0], games[1]);
}

/// The image of `dt20` with some bytes changed, each given as its offset and value.
const fn dt20_with(changes: &[(usize, u8)]) -> [u8; 91] {
    let (mut bytes, mut nth) = (*include_bytes!("../../../engine/examples/dt20.bin"), 0);
    while nth < changes.len() {
        bytes[changes[nth].0] = changes[nth].1;
        nth += 1;
    }
    let sum = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(bytes.split_at(8).1);
    [bytes[4], bytes[5], bytes[6], bytes[7]] = sum.to_le_bytes();
    bytes
}

macro_rules! embed {
    ($name:ident = $bytes:expr) => {
        struct $name;
        impl Embed for $name {
            const IMAGE: &[u8] = $bytes;
        }
    };
}

macro_rules! check {
    ($($moves:literal of $bytes:expr;)*) => {$({
        embed!(Agent = $bytes);
        plays_as_its_image::<Agent>($moves);
    })*};
}

#[test]
fn a_weighted_sum_under_each_rule_set_and_search() {
    // `docs/formats.md` has the offsets. The second game is lost, and the last has a reaction time.
    check! {
        200 of &dt20_with(&[]);
        100 of &dt20_with(&[(17, 4), (18, 2), (21, 1)]);
        20 of &dt20_with(&[(16, 1), (18, 2), (20, 2), (22, 1)]);
        50 of &dt20_with(&[(16, 2), (24, 29), (25, 12)]);
        50 of &dt20_with(&[(16, 3), (21, 5), (22, 1)]);
        10 of &dt20_with(&[(16, 2), (18, 2), (21, 1), (24, 29), (25, 30), (28, 5)]);
    }
}

#[test]
fn every_other_kind() {
    check! {
        30 of include_bytes!("../data/network-v1.bin");
        10 of include_bytes!("../data/dense-v1.bin");
        10 of include_bytes!("../data/weighted-surface-v1.bin");
        5 of include_bytes!("../data/buttons-v1.bin");
        5 of include_bytes!("../data/conv-v1.bin");
        5 of include_bytes!("../data/versus-v1.bin");
        5 of include_bytes!("../data/versus-network-v2.bin");
        5 of include_bytes!("../data/by-speed-v1.bin");
        30 of include_bytes!("../data/custom-v1.bin");
        30 of include_bytes!("../data/matrix-v2.bin");
    }
}

#[test]
fn a_bad_image_and_another_rule_set_are_refused() {
    embed!(Newer = &dt20_with(&[(14, 200)]));
    embed!(Short = dt20_with(&[]).split_at(80).0);
    embed!(
        Damaged = &{
            let mut bytes = dt20_with(&[]);
            bytes[70] ^= 1;
            bytes
        }
    );
    embed!(Classic = &dt20_with(&[]));
    assert_eq!(Newer::open().unwrap_err(), ImageError::UnknownEvaluator(200));
    assert_eq!(Short::open().unwrap_err(), ImageError::Truncated);
    assert_eq!(Damaged::open().unwrap_err(), ImageError::Checksum);
    let mut game = Game::new(Rules::new(RuleSet::Nes), GameId::new(0, 0));
    assert!(Classic::open().unwrap().step(&mut game).is_none() && !game.is_over());
}
