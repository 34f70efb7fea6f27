//! The choice of an instruction set, which is made when the program runs.

use std::fmt;

use super::{Floats, Vectorised};

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionSet(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Portable,
    #[cfg(target_arch = "x86_64")]
    X86(super::x86::Extension),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon,
}

impl InstructionSet {
    /// All that this processor has, the fastest last. They display as `portable`, `avx2`, `avx512`
    /// and `neon`.
    pub fn available() -> Vec<Self> {
        let all = std::iter::once(Kind::Portable);
        #[cfg(target_arch = "x86_64")]
        let all = all.chain(super::x86::Extension::detect().map(Kind::X86));
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        let all = all.chain([Kind::Neon]);
        all.map(Self).collect()
    }

    /// The lanes of its vectors.
    pub(crate) fn lanes(self) -> usize {
        struct Count;
        impl Vectorised for Count {
            type Output = usize;

            fn run<F: Floats>(self) -> usize {
                F::LANES
            }
        }
        self.run(Count)
    }

    pub(crate) fn run<W: Vectorised>(self, work: W) -> W::Output {
        match self.0 {
            Kind::Portable => work.run::<super::portable::Lanes<wide::f32x8>>(),
            #[cfg(target_arch = "x86_64")]
            Kind::X86(extension) => extension.run(work),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Kind::Neon => super::neon::run(work),
        }
    }
}

impl Default for InstructionSet {
    /// The fastest.
    fn default() -> Self {
        Self::available().pop().expect("the portable form is always there")
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Kind::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Kind::X86(extension) => extension.name(),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Kind::Neon => "neon",
        })
    }
}
