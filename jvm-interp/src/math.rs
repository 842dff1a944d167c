//! The library methods that are operators, and those among them whose last bits differ between implementations.

use crate::ops::Op;
use crate::types::Num;

/// The class through which a function is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MathClass {
    Math,
    StrictMath,
}

/// An exact source of `Math` and `StrictMath` results, such as a real JVM.
pub trait MathOracle: Send + Sync {
    /// `b` is ignored by functions of one argument.
    fn evaluate(&self, class: MathClass, function: MathFn, a: f64, b: f64) -> f64;
}

macro_rules! functions {
    ($($variant:ident $name:literal |$a:ident $(, $b:ident)?| $body:expr;)*) => {
        /// An inexact function of `Math` and `StrictMath`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum MathFn { $($variant),* }

        impl MathFn {
            pub const ALL: &[MathFn] = &[$(MathFn::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(MathFn::$variant => $name),* }
            }

            pub fn arity(self) -> usize {
                match self { $(MathFn::$variant => [stringify!($a) $(, stringify!($b))?].len()),* }
            }

            /// The result by `libm`. It is within an ulp or two of the JVM's, but for `pow` with a huge exponent.
            #[inline]
            pub fn approximate(self, first: f64, second: f64) -> f64 {
                match self { $(MathFn::$variant => { let $a = first; $(let $b = second;)? $body }),* }
            }
        }
    };
}

functions! {
    Sin "sin" |x| libm::sin(x);
    Cos "cos" |x| libm::cos(x);
    Tan "tan" |x| libm::tan(x);
    Asin "asin" |x| libm::asin(x);
    Acos "acos" |x| libm::acos(x);
    Atan "atan" |x| libm::atan(x);
    Atan2 "atan2" |y, x| libm::atan2(y, x);
    Exp "exp" |x| libm::exp(x);
    Expm1 "expm1" |x| libm::expm1(x);
    Log "log" |x| libm::log(x);
    Log10 "log10" |x| libm::log10(x);
    Log1p "log1p" |x| libm::log1p(x);
    Pow "pow" |x, y| java_pow(x, y);
    Sinh "sinh" |x| libm::sinh(x);
    Cosh "cosh" |x| libm::cosh(x);
    Tanh "tanh" |x| libm::tanh(x);
    Cbrt "cbrt" |x| libm::cbrt(x);
    Hypot "hypot" |x, y| libm::hypot(x, y);
}

/// C gives 1 for a base of ±1 and an exponent that isn't finite; Java gives NaN.
fn java_pow(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { libm::pow(base, exponent) }
}

impl Op {
    /// The operator that a static method of the JDK is, if any. `num` is the type of its first parameter.
    pub fn of_method(class: &str, name: &str, num: Num) -> Option<Op> {
        Some(match (class, name) {
            ("java/lang/Math", _) => math(MathClass::Math, name, num)?,
            // It takes a NaN as positive, and its bytecode says so.
            ("java/lang/StrictMath", "copySign") => return None,
            ("java/lang/StrictMath", _) => math(MathClass::StrictMath, name, num)?,
            ("java/lang/Float" | "java/lang/Double", "floatToRawIntBits" | "doubleToRawLongBits") => Op::ToRawBits(num),
            ("java/lang/Float" | "java/lang/Double", "floatToIntBits" | "doubleToLongBits") => Op::ToBits(num),
            ("java/lang/Float" | "java/lang/Double", "intBitsToFloat" | "longBitsToDouble") => Op::FromBits(num),
            ("java/lang/Integer" | "java/lang/Long", "numberOfLeadingZeros") => Op::LeadingZeros(num),
            ("java/lang/Integer" | "java/lang/Long", "numberOfTrailingZeros") => Op::TrailingZeros(num),
            ("java/lang/Integer" | "java/lang/Long", "bitCount") => Op::BitCount(num),
            _ => return None,
        })
    }
}

fn math(class: MathClass, name: &str, num: Num) -> Option<Op> {
    Some(match name {
        "abs" => Op::Abs(num),
        "min" => Op::Min(num),
        "max" => Op::Max(num),
        "signum" => Op::Signum(num),
        "copySign" => Op::CopySign(num),
        "round" => Op::Round(num),
        "fma" => Op::Fma(num),
        "sqrt" => Op::Sqrt,
        "floor" => Op::Floor,
        "ceil" => Op::Ceil,
        "rint" => Op::Rint,
        "IEEEremainder" => Op::IeeeRemainder,
        _ => Op::Inexact(class, *MathFn::ALL.iter().find(|function| function.name() == name)?),
    })
}
