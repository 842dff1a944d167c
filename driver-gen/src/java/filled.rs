//! Long arrays, which are filled in a loop.

use jvm_interp::{Prim, Type};

use super::{Audience, Writer};
use crate::filling::{Filling, Rule};
use crate::script::Expr;

/// A report shows so many items of a long array.
const SHOWN_ITEMS: usize = 3;

impl Writer<'_> {
    /// The statements that declare and fill an array called `name`, if it is long and regular.
    pub(super) fn filled_array(&mut self, name: &str, expr: &Expr) -> Option<String> {
        let Expr::Array { element, items, .. } = expr else { return None };
        let Filling { rule, exceptions } = Filling::of(items)?;
        let ty = self.type_name(element);
        let (base, dimensions) = ty.split_at(ty.find('[').unwrap_or(ty.len()));
        let index = self.fresh_name("i", element);
        let index = if index == name { format!("{index}2") } else { index };
        let item = match (rule, items[items.len() / 2..].iter().find_map(Expr::number)) {
            (Rule::Same(usual), _) => self.expr(usual),
            (Rule::Index, number) => index_as(number.map_or(Prim::Int, |number| number.0), element, &index),
        };
        let mut lines = vec![
            format!("{ty}[] {name} = new {base}[{}]{dimensions};", items.len()),
            format!("for (int {index} = 0; {index} < {name}.length; {index}++) {{\n    {name}[{index}] = {item};\n}}"),
        ];
        lines.extend(exceptions.into_iter().map(|(at, item)| format!("{name}[{at}] = {};", self.expr(item))));
        Some(lines.join("\n"))
    }

    /// For a report, the start of a long and regular list of items.
    pub(super) fn first_items(&mut self, items: &[Expr]) -> Option<String> {
        Filling::of(items).filter(|_| self.audience == Audience::Person)?;
        let shown: Vec<String> = items[..SHOWN_ITEMS].iter().map(|item| self.expr(item)).collect();
        Some(format!("{} /* and {} more */", shown.join(", "), items.len() - SHOWN_ITEMS))
    }
}

/// What [`Scalar::of_index`](crate::Scalar::of_index) gives, as an item of an array of `element`.
fn index_as(prim: Prim, element: &Type, index: &str) -> String {
    match (prim, element) {
        (Prim::Boolean, _) => format!("{index} % 2 == 1"),
        (Prim::Int, _) | (Prim::Long | Prim::Float | Prim::Double, Type::Prim(_)) => index.to_owned(),
        _ => format!("({}) {index}", prim.keyword()),
    }
}
