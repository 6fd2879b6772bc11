//! The flash above the firmware. `nrf51_hal::nvmc` is of no use here: it takes pages to be 4 KiB,
//! as on the nRF52, and so erases only a quarter of what it is asked to.

use core::ops::Range;
use core::sync::atomic::{Ordering, compiler_fence};
use core::{ptr, slice};

use lanefall_engine::link::Hardware;
use lanefall_firmware::Flash;
use nrf51_hal::pac::NVMC;
use nrf51_hal::pac::nvmc::config::WEN_A;

const REGION: Range<u32> = Hardware::Microbit.agent_flash();

pub struct AgentFlash(pub NVMC);

impl AgentFlash {
    /// Unlocks the flash, and works on the `size` bytes at `offset`, given their address.
    fn change(&mut self, mode: WEN_A, offset: usize, size: usize, work: impl FnOnce(&NVMC, u32)) {
        defmt::assert!(offset < REGION.len() && offset.is_multiple_of(size));
        let wait = || while self.0.ready.read().ready().is_busy() {};
        self.0.config.write(|w| w.wen().variant(mode));
        wait();
        work(&self.0, REGION.start + offset as u32);
        wait();
        self.0.config.write(|w| w.wen().ren());
        // The compiler cannot see that an erase changes memory.
        compiler_fence(Ordering::SeqCst);
    }
}

impl Flash for AgentFlash {
    const PAGE: usize = 1024;

    fn bytes(&self) -> &[u8] {
        let start = ptr::with_exposed_provenance(REGION.start as usize);
        // SAFETY: The region is readable, and changes only through `&mut self`, which owns the
        // one flash controller.
        unsafe { slice::from_raw_parts(start, REGION.len()) }
    }

    fn erase(&mut self, offset: usize) {
        self.change(WEN_A::EEN, offset, Self::PAGE, |nvmc, address| {
            // SAFETY: The page is in the region, which holds no code and is not borrowed.
            nvmc.erasepage().write(|w| unsafe { w.bits(address) });
        });
    }

    fn write(&mut self, offset: usize, word: [u8; 4]) {
        self.change(WEN_A::WEN, offset, word.len(), |_, address| {
            let target = ptr::with_exposed_provenance_mut::<u32>(address as usize);
            // SAFETY: The word is aligned and in the region, which is not borrowed.
            unsafe { target.write_volatile(u32::from_ne_bytes(word)) };
        });
    }
}
