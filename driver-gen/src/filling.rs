//! A long array as a rule for its items and the exceptions to it, which a test can write in a few lines.

use crate::script::{Expr, Scalar};

/// A shorter array is written item by item.
const MIN_LENGTH: usize = 33;
/// A method has room for the code of so many items, or assignments.
const MAX_WRITTEN_ITEMS: usize = 1_000;

pub(crate) enum Rule<'a> {
    /// Each number is its index.
    Index,
    Same(&'a Expr),
}

pub(crate) struct Filling<'a> {
    pub rule: Rule<'a>,
    pub exceptions: Vec<(usize, &'a Expr)>,
}

/// It makes no difference which variables the numbers came from, and a stored script doesn't say.
fn is_same(first: &Expr, second: &Expr) -> bool {
    match (first.number(), second.number()) {
        (Some(first), Some(second)) => first == second,
        _ => first == second || without_inputs(first) == without_inputs(second),
    }
}

fn without_inputs(expr: &Expr) -> Expr {
    let mut expr = expr.clone();
    expr.edit(&mut |part| match part {
        Expr::Scalar { input, .. } | Expr::Boxed { input, .. } => *input = None,
        Expr::Array { length_input, .. } | Expr::Collection { length_input, .. } => *length_input = None,
        Expr::Text(text) => text.inputs = Default::default(),
        _ => {}
    });
    expr
}

impl<'a> Filling<'a> {
    /// `None` if the items are few, or follow no rule.
    pub fn of(items: &'a [Expr]) -> Option<Filling<'a>> {
        let late = items.get(items.len().saturating_sub(3)).filter(|_| items.len() >= MIN_LENGTH)?;
        let with_rule = |rule: Rule<'a>| {
            let breaks_rule = |&(index, item): &(usize, &Expr)| match rule {
                Rule::Index => item.number().is_none_or(|number| number != Scalar::of_index(number.0, index)),
                Rule::Same(usual) => !is_same(item, usual),
            };
            Filling { exceptions: items.iter().enumerate().filter(breaks_rule).collect(), rule }
        };
        let best =
            [Rule::Same(late), Rule::Index].map(with_rule).into_iter().min_by_key(|found| found.exceptions.len())?;
        (best.exceptions.len() <= (items.len() * 3 / 4).min(MAX_WRITTEN_ITEMS)).then_some(best)
    }
}

impl Expr {
    /// Whether it is an array or a collection that a search has made too long and irregular for a test's source.
    pub fn is_too_long_to_write(&self) -> bool {
        let (Expr::Array { items, length_input: Some(_), .. } | Expr::Collection { items, .. }) = self else {
            return false;
        };
        items.len() > MAX_WRITTEN_ITEMS && Filling::of(items).is_none()
    }
}

#[cfg(test)]
mod tests {
    use jvm_interp::Prim;

    use super::*;

    fn ints(numbers: impl Iterator<Item = u64>) -> Vec<Expr> {
        numbers.map(|number| Expr::Scalar { value: Scalar(Prim::Int, number), input: None }).collect()
    }

    #[test]
    fn the_rule_with_the_fewest_exceptions_is_found() {
        let counting = ints((0..100).map(|index| if index == 7 { 1 } else { index }));
        let found = Filling::of(&counting).unwrap();
        assert!(matches!((found.rule, &found.exceptions[..]), (Rule::Index, [(7, _)])));
        let level = ints((0..100).map(|_| 5));
        assert!(
            matches!(Filling::of(&level), Some(Filling { rule: Rule::Same(_), exceptions }) if exceptions.is_empty())
        );
        assert!(Filling::of(&ints((0..100).map(|index| index * index))).is_none());
        assert!(Filling::of(&level[..8]).is_none());
    }
}
