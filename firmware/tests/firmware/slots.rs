//! The slots, through power cuts and bad uploads.

use lanefall_engine::{ImageError, Search};
use lanefall_firmware::Slots;
use lanefall_firmware::mock::{Cut, MockFlash};
use lanefall_protocol::{DeviceError, Hardware};

use crate::support::{SLOT, blank_flash, boot, drop_file, greedy, image, large_image, upload};

/// The states in which a power cut may leave an erase or a write: not begun, done, done for some
/// bytes, or done for some bits of every byte.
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

/// Returns the flash as each possible power cut during an upload would leave it.
fn cuts(before: &MockFlash, image: &[u8]) -> impl Iterator<Item = MockFlash> {
    let run = move |cut| {
        let mut flash = MockFlash { cut, ..MockFlash::new(before.hardware, before.bytes.clone()) };
        if upload(&mut flash, image).is_ok() {
            assert_eq!(boot(&flash).unwrap(), image, "an upload that succeeded must last");
        }
        flash
    };
    let cuts =
        (0..run(None).operations).flat_map(|during| TEARS.map(|reached| Cut { during, reached }));
    cuts.map(move |cut| run(Some(cut)))
}

/// Cuts an upload at every point, and then lets it finish.
#[track_caller]
fn upload_survives_every_cut(flash: &mut MockFlash, image: &[u8]) {
    let (old, new) = (boot(flash), Some(image.to_vec()));
    let (mut olds, mut news) = (0, 0);
    for agent in cuts(flash, image).map(|cut| boot(&cut)) {
        assert!(agent == old || agent == new, "on the {:?}", flash.hardware);
        *if agent == old { &mut olds } else { &mut news } += 1;
    }
    assert!(olds > 0 && news > 0);
    upload(flash, image).unwrap();
    assert_eq!(boot(flash), new);
}

#[test]
fn the_sizes_of_pages_and_sectors_are_those_of_the_data_sheets() {
    let sizes = Hardware::ALL.map(|board| (board.name(), board.program_size(), board.erase_size()));
    assert_eq!(
        sizes,
        [("pico", 256, 4096), ("pico2", 256, 4096), ("microbit", 4, 1024), ("microbit2", 4, 4096)]
    );
}

#[test]
fn every_power_cut_leaves_the_old_agent_or_the_new() {
    // Flash that another program has used may hold anything.
    for (hardware, filler) in Hardware::ALL.into_iter().flat_map(|h| [(h, 0xff), (h, 0), (h, 0xa5)])
    {
        let mut flash = MockFlash::new(hardware, vec![filler; 2 * SLOT]);
        for (name, features) in [("first", 9), ("second", 2), ("third", 7), ("fourth", 4)] {
            upload_survives_every_cut(&mut flash, &greedy(name, features));
        }
    }
}

#[test]
fn so_it_does_when_an_image_runs_across_pages_and_sectors() {
    for hardware in Hardware::ALL {
        let mut flash = MockFlash::new(hardware, vec![0xa5; 2 * SLOT]);
        let size = hardware.erase_size() + 2 * hardware.program_size();
        drop_file(&mut flash, &large_image("dropped", size));
        for name in ["first", "second", "third"] {
            upload_survives_every_cut(&mut flash, &large_image(name, size));
        }
    }
}

#[test]
fn the_agent_that_came_last_plays_whichever_way_it_came() {
    for hardware in Hardware::ALL {
        // Each bit of `ways` says whether one of six agents comes as a file or as an upload.
        for ways in 0..1 << 6 {
            let mut flash = MockFlash::new(hardware, vec![0xff; 2 * SLOT]);
            for turn in 0..6 {
                let agent = greedy(&format!("agent {turn}"), 1 + turn);
                match ways >> turn & 1 {
                    0 => upload(&mut flash, &agent).unwrap(),
                    _ => drop_file(&mut flash, &agent),
                }
                assert_eq!(boot(&flash), Some(agent), "{hardware:?} {ways:06b}");
            }
        }
    }
}

#[test]
fn a_dropped_image_that_needs_both_slots_plays_and_is_not_put_at_risk() {
    let mut flash = MockFlash::new(Hardware::Pico, vec![0xff; 2 * SLOT]);
    let large = large_image("large", SLOT + 100);
    drop_file(&mut flash, &large);
    assert_eq!(upload(&mut flash, &greedy("small", 1)), Err(DeviceError::NeedsBootDrive));
    assert_eq!(boot(&flash), Some(large));
}

#[test]
fn a_stored_agent_plays_though_its_search_is_too_slow_to_be_taken_now() {
    let mut flash = MockFlash::new(Hardware::Pico, vec![0xff; 2 * SLOT]);
    let slow = image("slow", 3, Search::to_depth(4).unwrap());
    assert_eq!(upload(&mut flash, &slow), Err(DeviceError::TooWide { depth: 4, most: 4 }));
    drop_file(&mut flash, &slow);
    assert_eq!(boot(&flash), Some(slow));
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

/// A Pico keeps its slots when its firmware is updated, so this layout must always open.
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
            assert_eq!(boot(&MockFlash::new(Hardware::Microbit, slots.concat())).unwrap(), sample);
        }
    }
    let layout = |board: Hardware| {
        let region = board.agent_flash();
        (region.start, region.start + board.slot_size(region.len()) as u32, region.end)
    };
    assert_eq!(layout(Hardware::Microbit), (0x1_a000, 0x2_d000, 0x4_0000));
    assert_eq!(layout(Hardware::Microbit2), (0x2_0000, 0x5_0000, 0x8_0000));
    assert_eq!(layout(Hardware::Pico), (0x1004_0000, 0x1011_f000, 0x101f_f000));
    assert_eq!(layout(Hardware::Pico2), (0x1008_0000, 0x1023_f000, 0x103f_f000));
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
        (vec![0; capacity as usize + 1], DeviceError::TooLarge { length: capacity + 1, capacity }),
        (
            image("deep", 5, Search::to_depth(6).unwrap()),
            DeviceError::TooDeep { depth: 6, most: 2 },
        ),
    ] {
        assert_eq!(upload(&mut flash, &bad), Err(refusal));
        assert_eq!(boot(&flash).unwrap(), good);
    }
}

#[test]
fn parts_must_come_in_order_and_in_whole_words() {
    let mut flash = blank_flash();
    let mut slots = Slots::open(&mut flash, Hardware::Microbit);
    assert_eq!(slots.write(0, &[0; 4]), Err(DeviceError::OutOfSequence));
    assert_eq!(slots.commit(), Err(DeviceError::OutOfSequence));
    for (first, offset, second) in [(4, 0, 4), (4, 8, 4), (4, 4, 13), (3, 3, 4)] {
        slots.begin(16).unwrap();
        slots.write(0, &vec![0; first]).unwrap();
        assert_eq!(slots.write(offset, &vec![0; second]), Err(DeviceError::OutOfSequence));
    }
    slots.begin(16).unwrap();
    assert_eq!(slots.commit(), Err(DeviceError::OutOfSequence));
}
