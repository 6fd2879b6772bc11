//! Chooses the instruction set at run time.

use core::fmt;

#[cfg(feature = "simd")]
use fearless_simd::Level;

use super::{Isa, Lanes};

/// An instruction set to evaluate with. All of them give exactly the same results.
///
/// ```
/// use lanefall_engine::Backend;
///
/// assert_eq!(Backend::SCALAR.name(), "scalar");
/// assert_eq!(Backend::available().next(), Some(Backend::detect()));
/// ```
#[derive(Clone, Copy)]
pub struct Backend(pub(crate) InstructionSet);

#[derive(Clone, Copy)]
pub(crate) enum InstructionSet {
    Scalar,
    #[cfg(all(feature = "simd", target_arch = "x86_64"))]
    Avx512(fearless_simd::x86::Avx512),
    #[cfg(all(feature = "simd", target_arch = "x86_64"))]
    Avx2(fearless_simd::x86::Avx2),
    #[cfg(all(feature = "simd", target_arch = "x86_64"))]
    Sse4_2(fearless_simd::x86::Sse4_2),
    #[cfg(all(feature = "simd", target_arch = "aarch64"))]
    Neon(fearless_simd::aarch64::Neon),
    #[cfg(all(feature = "simd", target_family = "wasm", target_feature = "simd128"))]
    Simd128(fearless_simd::wasm32::WasmSimd128),
}

/// Evaluates an expression with `$isa` bound to the [`Isa`](super::Isa) of a back end. The second form
/// has a separate expression for the scalar back end.
macro_rules! dispatch {
    ($backend:expr, $isa:ident => $any:expr) => {
        dispatch!($backend, $isa => $any, scalar => {
            let $isa = $crate::simd::Portable;
            $any
        })
    };
    ($backend:expr, $isa:ident => $vector:expr, scalar => $scalar:expr) => {
        match $backend.0 {
            $crate::simd::InstructionSet::Scalar => $scalar,
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            $crate::simd::InstructionSet::Avx512(simd) => {
                let $isa = $crate::simd::Vector(simd);
                $vector
            }
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            $crate::simd::InstructionSet::Avx2(simd) => {
                let $isa = $crate::simd::Vector(simd);
                $vector
            }
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            $crate::simd::InstructionSet::Sse4_2(simd) => {
                let $isa = $crate::simd::Vector(simd);
                $vector
            }
            #[cfg(all(feature = "simd", target_arch = "aarch64"))]
            $crate::simd::InstructionSet::Neon(simd) => {
                let $isa = $crate::simd::Vector(simd);
                $vector
            }
            #[cfg(all(feature = "simd", target_family = "wasm", target_feature = "simd128"))]
            $crate::simd::InstructionSet::Simd128(simd) => {
                let $isa = $crate::simd::Vector(simd);
                $vector
            }
        }
    };
}

pub(crate) use dispatch;

impl Backend {
    /// Plain integers, one board at a time.
    pub const SCALAR: Self = Self(InstructionSet::Scalar);

    /// The fastest back end of this processor. Without the `simd` feature that is the scalar one.
    pub fn detect() -> Self {
        Self::available().next().unwrap_or(Self::SCALAR)
    }

    /// Every back end of this processor, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let kinds = [
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            Level::new().as_avx512().map(InstructionSet::Avx512),
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            Level::new().as_avx2().map(InstructionSet::Avx2),
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            Level::new().as_sse4_2().map(InstructionSet::Sse4_2),
            #[cfg(all(feature = "simd", target_arch = "aarch64"))]
            Level::new().as_neon().map(InstructionSet::Neon),
            #[cfg(all(feature = "simd", target_family = "wasm", target_feature = "simd128"))]
            Level::new().as_wasm_simd128().map(InstructionSet::Simd128),
            Some(InstructionSet::Scalar),
        ];
        kinds.into_iter().flatten().map(Self)
    }

    /// `avx512`, `avx2`, `sse4.2`, `neon`, `simd128` or `scalar`.
    pub const fn name(self) -> &'static str {
        match self.0 {
            InstructionSet::Scalar => "scalar",
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            InstructionSet::Avx512(_) => "avx512",
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            InstructionSet::Avx2(_) => "avx2",
            #[cfg(all(feature = "simd", target_arch = "x86_64"))]
            InstructionSet::Sse4_2(_) => "sse4.2",
            #[cfg(all(feature = "simd", target_arch = "aarch64"))]
            InstructionSet::Neon(_) => "neon",
            #[cfg(all(feature = "simd", target_family = "wasm", target_feature = "simd128"))]
            InstructionSet::Simd128(_) => "simd128",
        }
    }

    /// How many boards this back end evaluates side by side.
    ///
    /// ```
    /// assert_eq!(lanefall_engine::Backend::SCALAR.lanes(), 1);
    /// ```
    #[inline(always)]
    pub fn lanes(self) -> usize {
        fn of<I: Isa>(_: I) -> usize {
            I::Boards::LANES
        }
        dispatch!(self, isa => of(isa))
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Backend {
    fn format(&self, f: defmt::Formatter<'_>) {
        defmt::write!(f, "Backend({})", self.name());
    }
}

impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        core::mem::discriminant(&self.0) == core::mem::discriminant(&other.0)
    }
}

impl Eq for Backend {}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Backend").field(&self.name()).finish()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
