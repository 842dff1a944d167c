//! Gives a number that is parsed from text the shadow of the input that the text spells.

use rustc_hash::FxHashMap;

use super::{Behaviour, Signature};
use crate::interpreter::Interpreter;
use crate::objects::SharedObject;
use crate::observer::{Mode, SlotOf};
use crate::ops::{Op, apply};
use crate::outcome::Stop;
use crate::shadow::{MethodId, Shadow, Slot};
use crate::types::Prim;

/// The JDK's other parsers, and `Scanner`, all end in one of these.
pub(super) fn find<S: Shadow>(Signature { class, name, descriptor, .. }: Signature) -> Option<Behaviour<S>> {
    Some(Behaviour::Parsing(match (class, name, descriptor) {
        ("java/lang/Integer", "parseInt", "(Ljava/lang/String;I)I") => Prim::Int,
        ("java/lang/Long", "parseLong", "(Ljava/lang/String;I)J") => Prim::Long,
        ("java/lang/Float", "parseFloat", _) => Prim::Float,
        ("java/lang/Double", "parseDouble", _) => Prim::Double,
        _ => return None,
    }))
}

/// The input numbers that the present run has as text.
#[derive(Default)]
pub(crate) struct SpelledNumbers<T> {
    numbers: Vec<SpelledNumber<T>>,
    /// The number that each string has been taken for.
    taken_for: FxHashMap<u64, usize>,
}

struct SpelledNumber<T> {
    text: Vec<u16>,
    prim: Prim,
    value: Slot<T>,
    uses: u32,
}

impl<T> SpelledNumbers<T> {
    pub fn clear(&mut self) {
        self.numbers.clear();
        self.taken_for.clear();
    }
}

impl<T> SpelledNumber<T> {
    /// `None` if the number has that type already.
    fn conversion(&self, to: Prim) -> Option<Op> {
        (self.prim.num() != to.num()).then(|| Op::Convert(self.prim.num(), to))
    }

    fn bits_as(&self, prim: Prim) -> u64 {
        self.conversion(prim).map_or(self.value.bits, |op| apply(op, [self.value.bits, 0, 0]))
    }
}

impl<S: Shadow> Interpreter<S> {
    /// Says that `text` spells an input number, so that parsing it in this run gives the number's shadow.
    ///
    /// Numbers with the same text are handed out in the order in which they were noted, one to each string.
    pub fn note_spelled_number(&mut self, text: &str, prim: Prim, value: Slot<S::Tag>) {
        self.spelled.numbers.push(SpelledNumber { text: text.encode_utf16().collect(), prim, value, uses: 0 });
    }

    /// Muted code parses too, such as the widths in a format, but never an input.
    pub(crate) fn expects_spelled_numbers(&self) -> bool {
        !self.spelled.numbers.is_empty() && self.observer.mode == Mode::Live
    }

    /// Runs a parser whose arguments are a string and maybe a radix.
    pub(crate) fn parse(&mut self, method: MethodId, prim: Prim, arguments: &[SlotOf<S>]) -> Result<SlotOf<S>, Stop> {
        let result = self.interpret(method, arguments)?;
        let is_decimal = arguments.get(1).is_none_or(|radix| radix.bits == 10);
        let input = is_decimal.then(|| self.spelled_by(arguments[0].bits, prim, result.bits, |_| true));
        Ok(input.flatten().unwrap_or(result))
    }

    /// Gives a `BigDecimal` that was just made from `string` the shadow of its unscaled value.
    pub(super) fn shadow_decimal(&mut self, decimal: u64, string: u64) -> Result<(), Stop> {
        let cell = self.jdk_cell(decimal, "intCompact")?;
        let bits = self.heap.get(decimal, cell).bits;
        let Some(unscaled) = self.spelled_by(string, Prim::Long, bits, |prim| prim != Prim::Double) else {
            return Ok(());
        };
        self.heap.set(decimal, cell, unscaled);
        // Zero means unknown, so the digits are counted again, from the value that has the shadow.
        self.set_field(decimal, "precision", 0)
    }

    /// The input that a string spells, as a `prim` with these bits.
    fn spelled_by(&mut self, string: u64, prim: Prim, bits: u64, may_be: fn(Prim) -> bool) -> Option<SlotOf<S>> {
        let text = self.expects_spelled_numbers().then(|| self.utf16(string))?;
        // A literal may stand for several inputs, so it takes the next one each time.
        let is_literal = self.shared.find(&SharedObject::String(text.as_slice().into())) == Some(string);
        let SpelledNumbers { numbers, taken_for } = &mut self.spelled;
        let earlier = taken_for.get(&string).copied().filter(|_| !is_literal);
        let fits =
            |number: &SpelledNumber<_>| number.text == text && may_be(number.prim) && number.bits_as(prim) == bits;
        let candidates = (0..numbers.len()).filter(|&index| fits(&numbers[index]));
        let index = candidates.min_by_key(|&index| (Some(index) != earlier, numbers[index].uses))?;
        numbers[index].uses += u32::from(Some(index) != earlier);
        taken_for.insert(string, index);
        let (value, conversion) = (numbers[index].value, numbers[index].conversion(prim));
        Some(conversion.map_or(value, |op| self.compute(op, &[value])))
    }
}
