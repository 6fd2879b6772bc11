//! 256-bit vectors: one register with AVX2, and a pair with SSE or NEON.

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x8, u8x16, u8x32, u16x16, u32x8};

use super::{Isa, Lanes, Sums, runs};

/// Sixteen lanes, for stacks of up to 16 rows.
pub(crate) type Narrow<S> = u16x16<S>;
/// Eight lanes, for higher stacks.
pub(crate) type Wide<S> = u32x8<S>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Vector<S>(pub S);

impl<S: Simd> Isa for Vector<S> {
    // Out of line, so that each kernel gets the registers to itself and shows up in a profile.
    #[inline(never)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.0.vectorize(kernel)
    }
}

/// The methods that read the same at either width.
macro_rules! shared_methods {
    ($word:ty) => {
        type Isa = Vector<S>;
        const LANES: usize = Self::LEN;
        const BITS: u32 = <$word>::BITS;

        #[inline(always)]
        fn isa(self) -> Vector<S> {
            Vector(self.simd)
        }

        #[inline(always)]
        fn splat(isa: Vector<S>, value: u32) -> Self {
            SimdBase::splat(isa.0, value as $word)
        }

        #[inline(always)]
        fn get(&self, lane: usize) -> u32 {
            self[lane % Self::LEN].into()
        }

        #[inline(always)]
        fn set(&mut self, lane: usize, value: u32) {
            self[lane % Self::LEN] = value as $word;
        }

        #[inline(always)]
        fn count_ones(self) -> Self {
            SimdInt::count_ones(self)
        }

        #[inline(always)]
        fn min(self, other: Self) -> Self {
            SimdBase::min(self, other)
        }

        #[inline(always)]
        fn max(self, other: Self) -> Self {
            SimdBase::max(self, other)
        }

        #[inline(always)]
        fn saturating_sub(self, other: Self) -> Self {
            SimdInt::saturating_sub(self, other)
        }

        #[inline(always)]
        fn equals(self, other: Self) -> Self {
            self.simd_eq(other).to_vector().bitcast()
        }

        #[inline(always)]
        fn exceeds(self, other: Self) -> Self {
            self.cast_signed().simd_gt(other.cast_signed()).to_vector().bitcast()
        }

        #[inline(always)]
        fn to_bitmask(self) -> u32 {
            <Self as SimdBase<S>>::Mask::from_vector(self.cast_signed()).to_bitmask() as u32
        }

        #[inline(always)]
        fn any(self) -> bool {
            self.simd_eq(0).any_false()
        }
    };
}

/// Looks each byte of `indices`, which must be below 16, up in `table`.
#[inline(always)]
pub(super) fn look_up<S: Simd>(table: [u8; 16], indices: Narrow<S>) -> Narrow<S> {
    let table = u8x32::block_splat(u8x16::simd_from(indices.simd, table));
    table.swizzle_dyn_within_blocks(indices.to_bytes()).bitcast()
}

impl<S: Simd> Lanes for Narrow<S> {
    type Sums = EvenOdd<S>;

    shared_methods!(u16);

    #[inline(always)]
    fn load(isa: Vector<S>, values: &[u16]) -> Self {
        Self::from_slice(isa.0, &values[..Self::LEN])
    }

    #[inline(always)]
    fn permute(self, sources: Self) -> Self {
        self.swizzle_dyn((sources * 0x0202 + 0x0100).to_bytes())
    }

    #[inline(always)]
    fn run_lengths(self, runs: Self) -> Self {
        runs::lengths(self, runs)
    }

    #[inline(always)]
    fn run_triangles(self) -> Self {
        runs::triangles(self)
    }

    // AVX2 cannot shift 16-bit lanes by different amounts, so each byte looks its half up.
    #[inline(always)]
    fn bit(self) -> Self {
        look_up(
            [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0],
            ((self & 15) * 0x0101) ^ 0x0800,
        )
    }
}

impl<S: Simd> Lanes for Wide<S> {
    type Sums = i32x8<S>;

    shared_methods!(u32);

    #[inline(always)]
    fn load(isa: Vector<S>, values: &[u16]) -> Self {
        let (low, high) = fearless_simd::u16x8::from_slice(isa.0, &values[..Self::LEN]).widen();
        low.combine(high)
    }

    #[inline(always)]
    fn permute(self, sources: Self) -> Self {
        self.swizzle_dyn((sources * 0x0404_0404 + 0x0302_0100).to_bytes())
    }

    #[inline(always)]
    fn bit(self) -> Self {
        self.constant(1) << (self & 31)
    }
}

impl<S: Simd> Sums<Wide<S>> for i32x8<S> {
    #[inline(always)]
    fn splat(isa: Vector<S>, value: i32) -> Self {
        SimdBase::splat(isa.0, value)
    }

    #[inline(always)]
    fn mul_add(self, values: Wide<S>, weights: Wide<S>) -> Self {
        self + (values * weights).cast_signed()
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> i32 {
        self[lane % Self::LEN]
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, value: i32) {
        self[lane % Self::LEN] = value;
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        SimdBase::max(self, other)
    }

    #[inline(always)]
    fn if_exceeds(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.simd_gt(other).select(then, otherwise)
    }
}

/// Sums for the even lanes and for the odd ones. Kept apart, they need no shuffle to widen:
/// `pmaddwd` with every other weight zeroed is a widening multiplication.
#[derive(Clone, Copy)]
pub(crate) struct EvenOdd<S: Simd>([i32x8<S>; 2]);

impl<S: Simd> Sums<Narrow<S>> for EvenOdd<S> {
    #[inline(always)]
    fn splat(isa: Vector<S>, value: i32) -> Self {
        Self([SimdBase::splat(isa.0, value); 2])
    }

    #[inline(always)]
    fn mul_add(self, values: Narrow<S>, weights: Narrow<S>) -> Self {
        let (values, pairs) = (values.cast_signed(), weights.bitcast::<Wide<S>>());
        let even = values.pairwise_dot_product((pairs & 0x0000_ffff).bitcast::<i16x16<S>>());
        let odd = values.pairwise_dot_product((pairs & 0xffff_0000).bitcast::<i16x16<S>>());
        Self([self.0[0] + even, self.0[1] + odd])
    }

    #[inline(always)]
    fn get(&self, lane: usize) -> i32 {
        Sums::get(&self.0[lane % 2], lane / 2)
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, value: i32) {
        Sums::set(&mut self.0[lane % 2], lane / 2, value);
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self([Sums::max(self.0[0], other.0[0]), Sums::max(self.0[1], other.0[1])])
    }

    #[inline(always)]
    fn if_exceeds(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self([
            self.0[0].if_exceeds(other.0[0], then.0[0], otherwise.0[0]),
            self.0[1].if_exceeds(other.0[1], then.0[1], otherwise.0[1]),
        ])
    }
}
