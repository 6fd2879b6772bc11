//! Kingma and Ba's optimiser, for the networks that learn by gradients.

use serde::{Deserialize, Serialize};

/// The decay of the mean gradient, and of the mean square.
const DECAY: (f32, f32) = (0.9, 0.999);

/// What the means still owe to their start at zero.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Adam(f32, f32);

impl Adam {
    pub const NEW: Self = Self(1.0, 1.0);

    /// Begins a step, and gives the rate to [`descend`] by.
    #[inline(always)]
    pub fn step(&mut self, rate: f32) -> f32 {
        *self = Self(flushed(self.0 * DECAY.0), flushed(self.1 * DECAY.1));
        rate * (1.0 - self.1).sqrt() / (1.0 - self.0)
    }
}

/// Takes a step for one weight. A gradient much below the root of `floor` moves it less.
#[inline(always)]
pub(super) fn descend(
    weight: &mut f32,
    [momentum, square]: [&mut f32; 2],
    gradient: f32,
    rate: f32,
    floor: f32,
) {
    *momentum = flushed(DECAY.0 * *momentum + (1.0 - DECAY.0) * gradient);
    *square = DECAY.1 * *square + (1.0 - DECAY.1) * (gradient * gradient + floor);
    *weight -= rate * *momentum / square.sqrt();
}

/// Zero for a number on its way to being subnormal, which is slow.
#[inline(always)]
fn flushed(number: f32) -> f32 {
    if number.abs() < 1e-20 { 0.0 } else { number }
}
