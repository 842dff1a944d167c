//! What the class library does otherwise in another release of Java.
//!
//! Where the other result is known, a variant of the environment gives it. Where it isn't, the run ends.

use std::ops::RangeInclusive;

use super::Behaviour::Shadowed;
use super::{Behaviour, Call, Signature};
use crate::interpreter::Interpreter;
use crate::observer::SlotOf;
use crate::ops::{Bits, Relation};
use crate::outcome::Stop;
use crate::shadow::{BranchKind, Concretisation, Shadow, Slot, Source};
use crate::types::{Prim, Type};

const BIG_DECIMAL: &str = "java/math/BigDecimal";

/// Arithmetic at this scale takes milliseconds. Far beyond it, one JDK answers at once where another takes minutes.
const MAX_SCALE: i32 = 100_000;

/// Common characters that have the same properties from Java 8 (Unicode 6.2) to Java 25 (Unicode 16).
const STABLE_CHARACTERS: [RangeInclusive<i32>; 34] = [
    0x0000..=0x019A,
    0x019C..=0x025B,
    0x029F..=0x0362,
    0x0384..=0x0386,
    0x038E..=0x03A1,
    0x03A3..=0x03F2,
    0x03F4..=0x0527,
    0x05D0..=0x05EA,
    0x061E..=0x070D,
    0x0900..=0x0952,
    0x0955..=0x0977,
    0x0E01..=0x0E3A,
    0x0E3F..=0x0E5B,
    0x1100..=0x1248,
    0x1680..=0x169C,
    0x1DFC..=0x1F15,
    0x2000..=0x2064,
    0x20A0..=0x20BA,
    0x2100..=0x2117,
    0x212F..=0x2189,
    0x2190..=0x226C,
    0x2460..=0x26FF,
    0x3000..=0x303F,
    0x3041..=0x3096,
    0x309D..=0x30FA,
    0x4DC0..=0x9FCC,
    0xAC00..=0xD7A3,
    0xD800..=0xFA6D,
    0xFEFF..=0xFEFF,
    0xFF01..=0xFF64,
    0xFFF9..=0x1000B,
    0x10400..=0x1049D,
    0x1F5FB..=0x1F640,
    0x20000..=0x2A6D6,
];

pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, method }: Signature) -> Option<Behaviour<S>> {
    let takes = |prim| method.ty.parameters.contains(&Type::Prim(prim));
    let is_public_on = |prim| method.access.is_public() && takes(prim);
    Some(match (class, name) {
        (BIG_DECIMAL, "valueOf") if takes(Prim::Double) => Shadowed(decimal_value_of),
        ("java/util/Formatter$FormatSpecifier", "print") | ("java/text/DigitList", "set") if takes(Prim::Double) => {
            Shadowed(use_digits)
        }

        (BIG_DECIMAL, "<init>") => Shadowed(construct_decimal),
        (BIG_DECIMAL, "setScale" | "divide" | "pow" | "movePointLeft" | "movePointRight" | "scaleByPowerOfTen")
        | ("java/math/BigInteger", "pow" | "shiftLeft" | "shiftRight")
        | ("java/math/MathContext", "<init>")
            if is_public_on(Prim::Int) =>
        {
            Shadowed(use_scale)
        }

        ("java/lang/Runtime", "version") => Shadowed(runtime_version),
        ("java/util/regex/Pattern$Bound", "isWord") => Shadowed(is_word_character),
        ("java/util/Locale" | "java/util/Calendar" | "java/util/SimpleTimeZone", "hashCode") => Shadowed(hash_code),
        (_, "hashCode") if class.starts_with("java/text/") => Shadowed(hash_code),

        ("java/lang/Character$UnicodeBlock" | "java/lang/Character$UnicodeScript", "of")
        | ("java/lang/CharacterDataUndefined", _)
            if descriptor.starts_with("(I") =>
        {
            Shadowed(look_up_character)
        }
        ("java/lang/CharacterDataLatin1", _) => return None,
        (_, "getProperties" | "getPropertiesEx") if class.starts_with("java/lang/CharacterData") => {
            Shadowed(look_up_character)
        }
        _ => return None,
    })
}

/// The position among the arguments of the first parameter of a type.
fn position_of<S: Shadow>(vm: &Interpreter<S>, call: &Call<S>, prim: Prim) -> usize {
    let parameters = &vm.program.method(call.method).declaration().ty.parameters;
    let position = parameters.iter().position(|ty| *ty == Type::Prim(prim)).expect("`find` has checked the type");
    position + call.arguments.len() - parameters.len()
}

/// Whether Java 19, which writes the fewest digits, may write other digits for the number than Java 18.
///
/// The older code gives extra digits to whole numbers beyond the type's precision, to subnormal numbers and to some
/// powers of two.
pub(super) fn has_release_dependent_digits(prim: Prim, bits: u64) -> bool {
    let (size, is_subnormal, fraction, large, exact_digits) = match prim {
        Prim::Float => {
            let number = f32::from_raw(bits);
            (number.abs().into(), number.is_subnormal(), number.to_bits() << 9 != 0, 16_777_216.0..1e30, 6)
        }
        _ => {
            let number = f64::from_raw(bits);
            (number.abs(), number.is_subnormal(), bits << 12 != 0, 9_007_199_254_740_992.0..1e40, 15)
        }
    };
    let is_long = || format!("{size:.*e}", exact_digits - 1).parse() != Ok(size);
    large.contains(&size) || is_subnormal || (!fraction && size.is_normal() && is_long())
}

impl<S: Shadow> Interpreter<S> {
    /// The release whose data this variant has. The others are the oldest, one between, and one after the JDK's own.
    pub(super) fn java_version_of_variant(&self) -> u32 {
        let own = self.program.class_path.java_version();
        [own, 8, 11, own.max(25) + 1][self.environment.variant as usize % 4]
    }

    /// The text that another release may give for a `float` or `double`, if this variant stands for one.
    /// It is the shortest or an overlong one, and either reads back as the same number.
    pub(super) fn other_spelling(&mut self, prim: Prim, bits: u64) -> Option<String> {
        if !has_release_dependent_digits(prim, bits) {
            return None;
        }
        match (self.environment.variant_of(Source::Release) % 3, prim) {
            (0, _) => None,
            (1, Prim::Float) => Some(format!("{:E}", f32::from_raw(bits))),
            (1, _) => Some(format!("{:E}", f64::from_raw(bits))),
            (_, Prim::Float) => Some(format!("{:.9E}", f32::from_raw(bits))),
            _ => Some(format!("{:.18E}", f64::from_raw(bits))),
        }
    }
}

fn decimal_value_of<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let Some(text) = vm.other_spelling(Prim::Double, call[0]) else { return vm.interpret(call.method, call.arguments) };
    vm.observer.concretise(call.arguments[0], Concretisation::Text);
    let text = vm.string(&text)?;
    vm.construct_named("java/math/BigDecimal.<init>(Ljava/lang/String;)V", &[text]).map(Slot::concrete)
}

/// Formats round the digits of `Double.toString`. Another release's digits lie between those of the two neighbours.
fn use_digits<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let (position, mut arguments) = (position_of(vm, call, Prim::Double), call.arguments.to_vec());
    if has_release_dependent_digits(Prim::Double, call[position]) {
        let step = [0, 1, -1][vm.environment.variant_of(Source::Release) as usize % 3];
        arguments[position].bits = call[position].wrapping_add_signed(step);
    }
    vm.interpret(call.method, &arguments)
}

fn runtime_version<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    if vm.environment.variant_of(Source::Release) == 0 {
        return vm.interpret(call.method, call.arguments);
    }
    let text = vm.string(&vm.java_version_of_variant().to_string())?;
    let parse = "java/lang/Runtime$Version.parse(Ljava/lang/String;)Ljava/lang/Runtime$Version;";
    vm.call_concrete(parse, &[text]).map(Slot::concrete)
}

/// Since Java 19, `\b` in a regular expression takes only ASCII letters for parts of words.
fn is_word_character<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let is_word = vm.interpret(call.method, call.arguments)?;
    let is_disputed =
        char::from_u32(call[1] as u32).is_some_and(|letter| !letter.is_ascii() && letter.is_alphanumeric());
    let differs = is_disputed && vm.environment.variant_of(Source::Release) % 2 == 1;
    Ok(if differs { Slot::concrete(is_word.bits ^ 1) } else { is_word })
}

/// For classes that specify no hash code. Releases have changed some, such as that of `Locale`.
fn hash_code<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let hash = vm.interpret(call.method, call.arguments)?;
    let variant = vm.environment.variant_of(Source::Release) as i32;
    Ok(Slot { bits: (hash.bits as i32 ^ variant.wrapping_mul(0x5BD1_E995)).raw(), ..hash })
}

/// The check is on the path, so that the search can look for a smaller scale.
fn check_scale<S: Shadow>(vm: &mut Interpreter<S>, scale: SlotOf<S>) -> Result<(), Stop> {
    let is_within = vm.check_ints(BranchKind::Memory, scale, Relation::Le, Slot::concrete(MAX_SCALE.raw()))
        && vm.check_ints(BranchKind::Memory, scale, Relation::Ge, Slot::concrete((-MAX_SCALE).raw()));
    let reason = || format!("arithmetic with a scale or exponent beyond {MAX_SCALE} that is quick on every JDK");
    if is_within { Ok(()) } else { Err(Stop::Unsupported(reason())) }
}

fn use_scale<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    check_scale(vm, call.arguments[position_of(vm, call, Prim::Int)])?;
    vm.interpret(call.method, call.arguments)
}

/// A scale can also come from text, or from the sum of two others.
fn construct_decimal<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let result = vm.interpret(call.method, call.arguments)?;
    if vm.program.method(call.method).declaration().descriptor == "(Ljava/lang/String;)V" {
        vm.shadow_decimal(call[0], call[1])?;
    }
    let scale = vm.field(call[0], "scale")?;
    check_scale(vm, Slot::concrete(scale)).map(|()| result)
}

fn is_stable_character(code_point: i32) -> bool {
    let is_never_assigned = !(0..=0x10_FFFF).contains(&code_point) || code_point & 0xFFFE == 0xFFFE;
    is_never_assigned || STABLE_CHARACTERS.iter().any(|range| range.contains(&code_point))
}

/// A static initialiser may go on, since many fill a table for all characters. Variants then fill it otherwise.
fn look_up_character<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    const CAPITAL_DIGIT_AND_UNASSIGNED: [u64; 3] = [0x0100, 0x0966, 0xFFFF];
    let (position, mut arguments) = (position_of(vm, call, Prim::Int), call.arguments.to_vec());
    if !is_stable_character(call[position] as i32) {
        if !vm.is_initialising {
            return Err(Stop::Unsupported(
                "a character's properties that are the same in every Unicode version".into(),
            ));
        }
        if let Some(other) = vm.environment.variant_of(Source::Release).checked_sub(1) {
            arguments[position].bits = CAPITAL_DIGIT_AND_UNASSIGNED[other as usize % 3];
        }
    }
    vm.interpret(call.method, &arguments)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_some_numbers_have_digits_that_depend_on_the_release() {
        let doubles = |numbers: &[f64]| -> Vec<bool> {
            numbers.iter().map(|number| has_release_dependent_digits(Prim::Double, number.raw())).collect()
        };
        assert_eq!(doubles(&[2e23, -8.01e21, 2f64.powi(-44), 1e-323]), [true; 4]);
        assert_eq!(doubles(&[0.1 + 0.2, 0.5, 0.0, 1e15, 1e300, f64::MAX, f64::INFINITY, f64::NAN]), [false; 8]);
        let floats = [7.54e12, 2f32.powi(-27), 0.1, 0.25, f32::MAX];
        assert_eq!(
            floats.map(|number| has_release_dependent_digits(Prim::Float, number.raw())),
            [true, true, false, false, false]
        );
    }
}
