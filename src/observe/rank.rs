//! Which of many observers a test keeps.

use driver_gen::{Expr, Value};
use jvm_interp::{Prim, Type};
use rustc_hash::FxHashSet;

use super::explore::Sighting;
use crate::runner::Provenance;

/// From the most telling to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Computed,
    /// It has no shadow, so at most the path decided it.
    Constant,
    Echo,
    /// The observer computed it, from what others may show directly.
    Derived,
    Default,
}

impl Rank {
    fn of(seen: &Sighting) -> Rank {
        match seen.provenance {
            Provenance::Computed(_) => Rank::Computed,
            Provenance::Derived => Rank::Derived,
            Provenance::Input => Rank::Echo,
            Provenance::Constant if is_default(&seen.value) => Rank::Default,
            // Such as `isValid()`, which says less than the values that it was decided by.
            Provenance::Constant if seen.step.ty == Some(Type::Prim(Prim::Boolean)) => Rank::Derived,
            // Such as `getField().getOne().getValue()`, which is seldom about the call at all.
            Provenance::Constant if depth(&seen.step.expr) > 2 => Rank::Derived,
            Provenance::Constant => Rank::Constant,
        }
    }

    /// An observer of this rank is kept while there are fewer than this. 16 is a 4 by 4 matrix.
    fn limit(self) -> usize {
        match self {
            Rank::Computed => 16,
            Rank::Constant => 4,
            Rank::Echo => 8,
            Rank::Derived | Rank::Default => 3,
        }
    }
}

fn is_default(value: &Value) -> bool {
    match value {
        Value::Scalar(scalar) | Value::Boxed(scalar) => scalar.number() == 0.0 || scalar.number().is_nan(),
        Value::Text(text) => text.is_empty(),
        Value::Array { items, .. } => items.iter().all(is_default),
        _ => *value == Value::Null,
    }
}

/// How many fields, getters and items lead to it.
fn depth(observer: &Expr) -> usize {
    match observer {
        Expr::Field { object: Some(whole), .. }
        | Expr::Call { receiver: Some(whole), .. }
        | Expr::Element(whole, _) => 1 + depth(whole),
        _ => 0,
    }
}

/// Whether a longer chain only says again what a `plainer` observer has shown, as `p.negated().negated().x` does.
fn is_roundabout(seen: &Sighting, plainer: &Sighting) -> bool {
    depth(&seen.step.expr) > depth(&plainer.step.expr)
        && match Rank::of(seen) {
            Rank::Computed | Rank::Constant => false,
            Rank::Echo => seen.value == plainer.value,
            Rank::Derived | Rank::Default => true,
        }
}

/// Keeps their order. Of those that show one computed value, only the first is taken, and so it is of the calls of
/// one query that show none.
pub fn best(all: Vec<Sighting>) -> Vec<Sighting> {
    let mut by_rank: Vec<usize> = (0..all.len()).collect();
    by_rank.sort_by_key(|&index| Rank::of(&all[index]));
    let (mut kept, mut shown, mut asked) = (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    for index in by_rank {
        let seen = &all[index];
        let is_new = match (seen.provenance, seen.value.scalar()) {
            (Provenance::Computed(Some(expr)), Some(scalar)) => shown.insert((expr, scalar.1)),
            (Provenance::Constant | Provenance::Derived, _) => seen.query().is_none_or(|query| asked.insert(query)),
            _ => true,
        };
        let is_new = is_new && !kept.iter().any(|&plainer: &usize| is_roundabout(seen, &all[plainer]));
        if is_new && kept.len() < Rank::of(seen).limit() {
            kept.insert(index);
        }
    }
    drop(asked);
    (0..).zip(all).filter(|(index, _)| kept.contains(index)).map(|(_, seen)| seen).collect()
}
