//! A microsecond clock, and the tick that wakes the main loop. The nRF51 has no SysTick.

use core::cell::Cell;

use nrf51_hal::pac::{Interrupt, NVIC, TIMER0, interrupt};

const TICK_MICROS: u32 = 10_000;

/// The timer's capture and compare registers: one for the tick, and one for each reader.
const TICK: usize = 0;
const INTERRUPT_READING: usize = 1;
const MAIN_READING: usize = 2;

pub struct Clock {
    timer: TIMER0,
    /// The last reading. The timer has 32 bits, so it must be read every 71 minutes.
    micros: Cell<u64>,
}

impl Clock {
    pub fn start(timer: TIMER0) -> Self {
        timer.bitmode.write(|w| w.bitmode()._32bit());
        // SAFETY: These are values that the registers allow, with 16 MHz / 2⁴ for the rate. No
        // critical section is open.
        unsafe {
            timer.prescaler.write(|w| w.prescaler().bits(4));
            timer.cc[TICK].write(|w| w.bits(TICK_MICROS));
            timer.intenset.write(|w| w.compare0().set());
            timer.tasks_start.write(|w| w.bits(1));
            NVIC::unmask(Interrupt::TIMER0);
        }
        Self { timer, micros: Cell::new(0) }
    }

    pub fn micros(&self) -> u64 {
        let last = self.micros.get();
        let passed = capture(&self.timer, MAIN_READING).wrapping_sub(last as u32);
        self.micros.set(last + u64::from(passed));
        self.micros.get()
    }
}

fn capture(timer: &nrf51_hal::pac::timer0::RegisterBlock, register: usize) -> u32 {
    // SAFETY: 1 triggers a task.
    timer.tasks_capture[register].write(|w| unsafe { w.bits(1) });
    timer.cc[register].read().bits()
}

#[interrupt]
fn TIMER0() {
    // SAFETY: Once the clock has started, nothing else uses these registers.
    let timer = unsafe { &*TIMER0::ptr() };
    // From now rather than from the last tick, which an erase of flash may have left far behind.
    let next = capture(timer, INTERRUPT_READING).wrapping_add(TICK_MICROS);
    // SAFETY: Any number is a time.
    timer.cc[TICK].write(|w| unsafe { w.bits(next) });
    timer.events_compare[TICK].reset();
}
