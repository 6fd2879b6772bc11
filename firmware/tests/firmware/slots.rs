//! The slots, through power cuts and bad uploads.

use lanefall_engine::link::{Hardware, Refusal};
use lanefall_engine::{ImageError, Search};
use lanefall_firmware::mock::{Cut, MockFlash};
use lanefall_firmware::{Slots, Store};

use crate::support::{SLOT, blank_flash, boot, greedy, image, upload};

/// How far an operation may have come: not begun, done, some bytes, or some bits of every byte.
const TEARS: [fn(usize) -> u8; 8] = [
    |_| 0,
    |_| 0xff,
    |place| if place < 2 { 0xff } else { 0 },
    |place| if place < 2 { 0 } else { 0xff },
    |place| if place < 8 { 0 } else { 0xff },
    |_| 0x01,
    |_| 0xfe,
    |place| (place as u8).wrapping_mul(73) ^ 0x5a,
];

/// The flash after each possible cut of an upload.
fn cuts(before: &MockFlash, image: &[u8]) -> Vec<MockFlash> {
    let run = |cut| {
        let mut flash = MockFlash { cut, ..MockFlash::new(before.bytes.clone()) };
        if upload(&mut flash, image).is_ok() {
            assert_eq!(boot(&flash).unwrap(), image, "an upload that succeeded must last");
        }
        flash
    };
    let cuts =
        (0..run(None).operations).flat_map(|during| TEARS.map(|reached| Cut { during, reached }));
    cuts.map(|cut| run(Some(cut))).collect()
}

#[test]
fn every_power_cut_leaves_the_old_agent_or_the_new() {
    // QEMU's flash starts as zeros, and another program's may hold anything.
    for filler in [0xff, 0x00, 0xa5] {
        let mut flash = MockFlash::new(vec![filler; 2 * SLOT]);
        for (name, features) in [("first", 9), ("second", 2), ("third", 7), ("fourth", 4)] {
            let (old, new) = (boot(&flash), Some(greedy(name, features)));
            let booted: Vec<_> = cuts(&flash, &greedy(name, features)).iter().map(boot).collect();
            assert!(booted.iter().all(|agent| *agent == old || *agent == new));
            assert!(booted.contains(&old) && booted.contains(&new));
            upload(&mut flash, &greedy(name, features)).unwrap();
        }
    }
}

#[test]
fn a_second_cut_during_the_next_upload_is_as_harmless() {
    let mut flash = blank_flash();
    upload(&mut flash, &greedy("older", 1)).unwrap();
    upload(&mut flash, &greedy("old", 1)).unwrap();
    let new = greedy("newest", 1);
    for damaged in cuts(&flash, &greedy("new", 1)) {
        let old = boot(&damaged).unwrap();
        for twice in cuts(&damaged, &new) {
            assert!(boot(&twice).is_some_and(|agent| agent == old || agent == new));
        }
    }
}

/// Boards keep their slots when the firmware is updated, so this layout must always open.
#[test]
fn the_layout_of_a_slot_is_fixed() {
    let sample = include_bytes!("../../../engine/tests/data/image-v1.bin");
    let slot = |seal: &[u8; 8], image: &[u8]| {
        let mut slot = [seal, image].concat();
        slot.resize(SLOT, 0xff);
        slot
    };
    let other = greedy("other", 3);
    for (older, newer) in [
        (b"\x06\0\0\0\xf9\xff\xff\xff", b"\x07\0\0\0\xf8\xff\xff\xff"),
        (b"\xff\xff\xff\xff\0\0\0\0", b"\0\0\0\0\xff\xff\xff\xff"),
    ] {
        let (older, newer) = (slot(older, &other), slot(newer, sample));
        for slots in [[&older[..], &newer], [&newer, &older]] {
            assert_eq!(boot(&MockFlash::new(slots.concat())).unwrap(), sample);
        }
    }
    assert_eq!(Hardware::Microbit.agent_flash(), 0x1_0000..0x4_0000);
    assert_eq!(Hardware::Pico.agent_flash().start, 0x1004_0000);
}

#[test]
fn a_slot_that_has_decayed_gives_way_to_the_older_one_and_is_written_next() {
    let mut flash = blank_flash();
    upload(&mut flash, &greedy("old", 3)).unwrap();
    upload(&mut flash, &greedy("decayed", 3)).unwrap();
    flash.bytes[SLOT + 75] ^= 4;
    let (old, new) = (greedy("old", 3), greedy("new", 3));
    assert_eq!(boot(&flash).unwrap(), old);
    for cut in cuts(&flash, &new) {
        assert!(boot(&cut).is_some_and(|agent| agent == old || agent == new));
    }
}

#[test]
fn a_bad_upload_is_refused_with_its_reason_and_changes_nothing() {
    let mut flash = blank_flash();
    let good = greedy("good", 5);
    upload(&mut flash, &good).unwrap();
    let mut corrupt = good.clone();
    corrupt[70] ^= 1;
    let capacity = SLOT as u32 - 8;
    for (bad, refusal) in [
        (corrupt, ImageError::Checksum.into()),
        (good[..70].to_vec(), ImageError::Truncated.into()),
        (vec![], ImageError::NotAnImage.into()),
        (vec![0; capacity as usize], ImageError::NotAnImage.into()),
        (vec![0; capacity as usize + 1], Refusal::TooLarge { length: capacity + 1, capacity }),
        (image("deep", 5, Search::to_depth(6).unwrap()), Refusal::TooDeep { depth: 6, most: 2 }),
    ] {
        assert_eq!(upload(&mut flash, &bad), Err(refusal));
        assert_eq!(boot(&flash).unwrap(), good);
    }
}

#[test]
fn parts_must_come_in_order_and_in_whole_words() {
    let mut flash = blank_flash();
    let mut slots = Slots::open(&mut flash, Hardware::Microbit);
    assert_eq!(slots.write(0, &[0; 4]), Err(Refusal::OutOfTurn));
    assert_eq!(slots.commit(), Err(Refusal::OutOfTurn));
    for (first, offset, second) in [(4, 0, 4), (4, 8, 4), (4, 4, 13), (3, 3, 4)] {
        slots.begin(16).unwrap();
        slots.write(0, &vec![0; first]).unwrap();
        assert_eq!(slots.write(offset, &vec![0; second]), Err(Refusal::OutOfTurn));
    }
    slots.begin(16).unwrap();
    assert_eq!(slots.commit(), Err(Refusal::OutOfTurn));
}
