//! The agent in play: the stored one if it is good, or else the built-in one.

use lanefall_engine::link::{Hardware, Refusal, Resident};
use lanefall_engine::{Agent, Image, Search};

use crate::store::{Store, playable};

/// What `lanefall export dt20` writes.
const BUILT_IN: &[u8] = include_bytes!("../../engine/examples/dt20.bin");

#[derive(Debug)]
pub(crate) struct Shelf<S> {
    pub store: S,
    /// Why the stored agent is not in play. It is found once, because the check reads every byte.
    pub fallback: Option<Refusal>,
}

impl<S: Store> Shelf<S> {
    pub fn new(store: S, hardware: Hardware) -> Self {
        Self { fallback: playable(store.bytes(), hardware).err(), store }
    }

    pub fn commit(&mut self) -> Result<(), Refusal> {
        self.store.commit()?;
        self.fallback = None;
        Ok(())
    }

    pub fn image(&self) -> Image<'_> {
        let bytes = if self.fallback.is_none() { self.store.bytes() } else { BUILT_IN };
        let Ok(image) = Image::reopen(bytes) else {
            unreachable!(
                "the stored image was checked when it came, and the built-in one by a test"
            );
        };
        image
    }

    /// Out of line, so that the rest of the image is off the stack while the agent thinks.
    #[inline(never)]
    pub fn agent(&self, search: Option<Search>) -> Agent<'_> {
        let agent = self.image().agent();
        agent.with_search(search.unwrap_or(agent.search()))
    }

    pub fn describe(&self) -> Resident {
        let image = self.image();
        Resident {
            name: image.name().try_into().unwrap_or_default(),
            length: image.as_bytes().len() as u32,
            checksum: image.checksum(),
            settings: image.settings().to_bytes(),
            fallback: self.fallback,
        }
    }
}
