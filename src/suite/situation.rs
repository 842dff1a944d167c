//! The words of a test's name that its inputs give.

use driver_gen::{Expr, Scalar, Script, Target, literal, simple_name};
use jvm_interp::{Prim, Type};

use super::words::words;

/// Longer numbers make a name that nobody reads.
const MAX_LISTED_LENGTH: usize = 28;
const MAX_TYPES_LENGTH: usize = 48;

/// The word for a null, a NaN or an infinity.
fn special(expr: &Expr) -> Option<&'static str> {
    match expr.number().map(Scalar::number) {
        None => (*expr == Expr::Null).then_some("Null"),
        Some(number) if number.is_nan() => Some("NaN"),
        Some(number) => number.is_infinite().then_some("Infinite"),
    }
}

fn arguments<'a>(target: &Target, script: &'a Script) -> impl Iterator<Item = (String, &'a Expr)> {
    // The call under test may be that of another method, which leads into the target's code.
    let arguments = script.call_parts().filter(|call| *call.0 == target.member()).map_or(&[][..], |call| call.2).iter();
    let resolved =
        arguments.map(|argument| if let Expr::Local(step) = argument { &script.steps[*step].expr } else { argument });
    target.parameter_names().into_iter().map(|name| words(&name).unwrap_or_default()).zip(resolved)
}

/// A reader must be told of these, whatever else the test is for.
pub fn special_input(target: &Target, script: &Script) -> Option<String> {
    let direct =
        arguments(target, script).find_map(|(name, argument)| Some(format!("When{name}Is{}", special(argument)?)));
    let has = |word| script.any_input(|input| special(input) == Some(word));
    direct
        .or_else(|| has("NaN").then(|| "WithNaN".to_owned()))
        .or_else(|| has("Infinite").then(|| "WithInfinity".to_owned()))
}

/// For a test that no condition describes: its numbers if they are few and short, or else what stands out in them.
pub fn plain_inputs(target: &Target, script: &Script) -> Option<String> {
    let spell =
        |(_, argument): (String, &Expr)| words(&literal(argument.number().filter(|number| number.0 != Prim::Char)?));
    let listed = arguments(target, script).map(spell).collect::<Option<Vec<String>>>().map(|all| all.join("And"));
    let remark = |(name, argument): (String, &Expr)| {
        let word = match (argument, argument.number().filter(|number| number.0 != Prim::Boolean).map(Scalar::number)) {
            (Expr::Array { items, .. } | Expr::Collection { items, .. }, _) if items.is_empty() => "Empty",
            (_, Some(0.0)) => "Zero",
            (_, Some(number)) if number.abs() > 1e6 => "Huge",
            (_, Some(number)) if number.abs() < 1e-6 => "Tiny",
            (_, Some(..0.0)) => "Negative",
            _ => return None,
        };
        Some(format!("When{name}Is{word}"))
    };
    let listed = listed.filter(|listed| (1..=MAX_LISTED_LENGTH).contains(&listed.len()));
    listed.map(|listed| format!("For{listed}")).or_else(|| arguments(target, script).find_map(remark))
}

/// What tells a method from its overloads, if it has any: `WithTwoDoublesAndVector`.
pub fn parameter_types(target: &Target) -> Option<String> {
    let method = target.method();
    let is_namesake = |other: &Target| other.method().name == method.name && !other.method().access.is_synthetic();
    Target::all(&target.class).filter(is_namesake).nth(1)?;
    let spell = |same: &[Type]| match ["Two", "Three", "Four", "Five", "Six"].get(same.len().wrapping_sub(2)) {
        _ if same.len() == 1 => type_word(&same[0]),
        count => format!("{}{}s", count.map_or(same.len().to_string(), |&word| word.to_owned()), type_word(&same[0])),
    };
    let types: Vec<String> = method.ty.parameters.chunk_by(Type::eq).map(spell).collect();
    let listed = if types.is_empty() { "WithoutArguments".to_owned() } else { format!("With{}", types.join("And")) };
    Some(listed).filter(|listed| listed.len() <= MAX_TYPES_LENGTH)
}

fn type_word(ty: &Type) -> String {
    match ty {
        Type::Prim(_) => words(&ty.to_string()).unwrap_or_default(),
        Type::Class(class) => simple_name(class).to_owned(),
        Type::Array(element) => type_word(element) + "Array",
    }
}
