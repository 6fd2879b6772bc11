//! Images, and flash to put them in.

use lanefall_engine::link::{Hardware, Refusal, write_image};
use lanefall_engine::{Agent, Feature, Image, Rules, Search, Weights};
use lanefall_firmware::mock::MockFlash;
use lanefall_firmware::{Slots, Store};

pub const SLOT: usize = 8 * MockFlash::PAGE;

pub fn blank_flash() -> MockFlash {
    MockFlash::new(vec![0xff; 2 * SLOT])
}

/// A poor player that weighs the first `features` features, on 8 rows.
pub fn image(name: &str, features: usize, search: Search) -> Vec<u8> {
    let weights: Vec<_> = Feature::ALL[..features].iter().map(|&feature| (feature, -1.0)).collect();
    let weights = Weights::new(&weights).unwrap();
    let agent = Agent::new(weights.evaluator()).with_search(search);
    let mut bytes = Vec::new();
    write_image(name, Rules::classic(8).unwrap(), &agent, &mut bytes);
    bytes
}

pub fn greedy(name: &str, features: usize) -> Vec<u8> {
    image(name, features, Search::GREEDY)
}

/// Boots, and takes an upload.
pub fn upload(flash: &mut MockFlash, image: &[u8]) -> Result<(), Refusal> {
    let mut slots = Slots::open(flash, Hardware::Microbit);
    slots.begin(image.len())?;
    (0..).step_by(24).zip(image.chunks(24)).try_for_each(|(at, part)| slots.write(at, part))?;
    slots.commit()
}

/// Boots with the power restored, and gives the stored image.
pub fn boot(flash: &MockFlash) -> Option<Vec<u8>> {
    let mut flash = MockFlash::new(flash.bytes.clone());
    let slots = Slots::open(&mut flash, Hardware::Microbit);
    Image::parse(slots.bytes()).ok().map(|image| image.as_bytes().to_vec())
}
