//! The made-up world that a program sees: all that would differ between real runs comes from here.

use std::sync::Arc;

use crate::math::{MathClass, MathOracle};
use crate::ops::{Bits, Op, apply};
use crate::shadow::Source;
use crate::types::Num;

const SOURCES: [Source; 10] = [
    Source::Clock,
    Source::Random,
    Source::IdentityHash,
    Source::SetOrder,
    Source::Locale,
    Source::Machine,
    Source::JvmText,
    Source::NanPayload,
    Source::Release,
    Source::Members,
];

/// What a run's results may depend on besides its inputs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Influences {
    sources: u16,
    pub inexact_math: bool,
    /// Some of that was `Math`'s, which may differ between platforms, and not `StrictMath`'s.
    pub platform_math: bool,
}

impl Influences {
    pub fn with(self, other: Influences) -> Influences {
        Influences {
            sources: self.sources | other.sources,
            inexact_math: self.inexact_math || other.inexact_math,
            platform_math: self.platform_math || other.platform_math,
        }
    }

    pub fn sources(self) -> Vec<Source> {
        SOURCES.into_iter().filter(|&source| self.sources & 1 << source as u16 != 0).collect()
    }
}

#[derive(Default)]
pub(crate) struct Environment {
    pub variant: u32,
    pub math: Option<Arc<dyn MathOracle>>,
    pub influences: Influences,
    /// Those of the user's static initialisers.
    pub lasting_influences: Influences,
    /// Counts the values that were handed out. It drives the clock and the generators.
    pub ticks: u64,
}

impl Environment {
    /// Every run starts at this tick, which static initialisers don't reach.
    pub const FIRST_TICK_OF_RUN: u64 = 1 << 24;

    pub fn touch(&mut self, source: Source) {
        self.influences.sources |= 1 << source as u16;
    }

    /// The variant, for a caller that makes a result of `source` from it.
    pub fn variant_of(&mut self, source: Source) -> u32 {
        self.touch(source);
        self.variant
    }

    /// The next of a sequence that looks random and differs by variant: the SplitMix64 finaliser of a counter.
    pub fn draw(&mut self, source: Source) -> u64 {
        self.touch(source);
        self.ticks += 1;
        let mut bits = (self.ticks ^ u64::from(self.variant) << 40).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        bits ^ bits >> 31
    }

    /// Nanoseconds since 1970. Variants differ in every part of the date, and in how fast time passes.
    pub fn now(&mut self) -> i64 {
        const START: i64 = 1_700_000_000_000_000_000;
        const BETWEEN_VARIANTS: i64 = 34_567_891_234_567_891;
        const TICK: i64 = 1_000_003;
        self.touch(Source::Clock);
        self.ticks += 1;
        let variant = i64::from(self.variant % 64);
        START + variant * BETWEEN_VARIANTS + self.ticks as i64 * TICK * (1 + variant * 7)
    }

    /// Like [`apply`], with the parts that depend on the JVM and the processor.
    #[inline(never)]
    pub fn apply(&mut self, op: Op, mut operands: [u64; 3]) -> u64 {
        match op {
            Op::Inexact(class, function) => {
                self.influences.inexact_math = true;
                self.influences.platform_math |= class == MathClass::Math;
                if let Some(oracle) = &self.math {
                    return oracle
                        .evaluate(class, function, f64::from_raw(operands[0]), f64::from_raw(operands[1]))
                        .raw();
                }
            }
            Op::ToRawBits(num) => self.expose(num, &mut operands[0]),
            Op::CopySign(num) => self.expose(num, &mut operands[1]),
            _ => {}
        }
        apply(op, operands)
    }

    /// Processors differ in the sign and payload that they give a NaN.
    fn expose(&mut self, num: Num, bits: &mut u64) {
        let (is_nan, sign) = match num {
            Num::Float => (f32::from_raw(*bits).is_nan(), 1 << 31),
            _ => (f64::from_raw(*bits).is_nan(), 1 << 63),
        };
        if is_nan {
            self.touch(Source::NanPayload);
            *bits ^= (sign * u64::from(self.variant & 1)) | u64::from(self.variant & 0xFF);
        }
    }
}
