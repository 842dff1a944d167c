//! Tells from its shadow where an observed value comes from.

use driver_gen::{MAX_ARRAY_ITEMS, Script, Step};
use jvm_interp::classfile::MemberRef;
use jvm_interp::{Op, Prim, Type};

use super::{Detail, Provenance, Runner, StepResult};
use crate::expr::Node;
use crate::trace::{Loss, TracedSlot};

const MAX_LATE_ITEMS: usize = 3;
/// Arrays nest no deeper in a test.
const MAX_DEPTH: u32 = 3;

impl Runner {
    /// For the call under test, and each step after it.
    pub(super) fn details(&mut self, script: &Script) -> Vec<Detail> {
        let results = self.results.get(script.call..).unwrap_or_default().to_vec();
        let detail = |(result, step): (StepResult, &Step)| match (result, &step.ty) {
            (Ok(Some(value)), Some(ty)) => {
                Detail { provenance: self.provenance(value, ty, 0), late_items: self.late_items(value, ty) }
            }
            _ => Detail::default(),
        };
        results.into_iter().zip(&script.steps[script.call..]).map(detail).collect()
    }

    fn provenance(&mut self, value: TracedSlot, declared: &Type, depth: u32) -> Provenance {
        let actual = if let Type::Prim(_) = declared { Some(declared.clone()) } else { self.vm.type_of(value) };
        match actual {
            Some(Type::Prim(_)) => self.provenance_of_number(value),
            Some(Type::Array(element)) if depth < MAX_DEPTH => {
                let items = self.vm.array_elements(value).into_iter().take(MAX_ARRAY_ITEMS);
                items.map(|item| self.provenance(item, &element, depth + 1)).max().unwrap_or_default()
            }
            Some(Type::Class(class)) => {
                let field = |prim: Prim| MemberRef::new(&class, "value", &prim.descriptor().to_string());
                let number = Prim::from_box_class(&class).and_then(|prim| self.vm.get_field(value, &field(prim)).ok());
                number.map(|number| self.provenance_of_number(number)).unwrap_or_default()
            }
            _ => Provenance::Constant,
        }
    }

    fn provenance_of_number(&self, number: TracedSlot) -> Provenance {
        let tracer = self.vm.shadow();
        let Some(expr) = number.tag.filter(|&expr| !tracer.arena.is_constant(expr)) else {
            let is_past_trace = matches!(tracer.record.first_loss, Some((_, Loss::CutOff))) && number.bits != 0;
            return if is_past_trace { Provenance::Computed(None) } else { Provenance::Constant };
        };
        let converted = match *tracer.arena.node(expr) {
            Node::Apply(Op::Convert(..), [operand, ..]) => operand,
            _ => expr,
        };
        match tracer.arena.node(converted) {
            Node::Var(..) => Provenance::Input,
            _ if converted.index() < self.call.expressions => Provenance::Computed(Some(expr)),
            _ => Provenance::Derived,
        }
    }

    fn late_items(&self, array: TracedSlot, declared: &Type) -> Vec<u32> {
        if !matches!(declared, Type::Array(element) if matches!(**element, Type::Prim(_))) || array.bits == 0 {
            return Vec::new();
        }
        let items = self.vm.array_elements(array);
        let weight =
            |&item: &TracedSlot| (matches!(self.provenance_of_number(item), Provenance::Computed(_)), item.bits != 0);
        let (early, best) = (items.iter().take(MAX_ARRAY_ITEMS).map(weight).max(), items.iter().map(weight).max());
        let late = (0..).zip(&items).filter(|(_, item)| early < best && Some(weight(item)) == best);
        late.map(|(index, _)| index).take(MAX_LATE_ITEMS).collect()
    }
}
