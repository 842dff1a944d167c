//! Reads the values that the user gives for parameters.

use driver_gen::{Plan, Role, Scalar};
use jvm_interp::{Bits, Prim, Type};

/// Splits at the commas that are outside brackets and character literals.
fn split(list: &str) -> Vec<&str> {
    let (mut depth, mut is_quoted) = (0, false);
    let is_separator = |letter: char| {
        match letter {
            '\'' => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && !is_quoted
    };
    if list.trim().is_empty() { Vec::new() } else { list.split(is_separator).map(str::trim).collect() }
}

pub fn scalar(prim: Prim, text: &str) -> Result<Scalar, String> {
    let digits = text.trim().replace('_', "");
    let raw = match (prim, text.chars().collect::<Vec<char>>().as_slice()) {
        (Prim::Boolean, _) => digits.parse::<bool>().ok().map(u64::from),
        (Prim::Char, &['\'', letter, '\'']) => u16::try_from(letter).ok().map(u64::from),
        (Prim::Float, _) => floating::<f32>(&digits).map(Bits::raw),
        (Prim::Double, _) => floating::<f64>(&digits).map(Bits::raw),
        _ => {
            let (least, greatest) = prim.integer_range().expect("the others are integers");
            let whole = digits.trim_end_matches(['l', 'L']).parse::<i64>().ok();
            whole.filter(|whole| (least..=greatest).contains(whole)).map(Bits::raw)
        }
    };
    raw.map(|raw| Scalar(prim, raw)).ok_or_else(|| format!("`{text}` is no {}", prim.keyword()))
}

fn floating<T: std::str::FromStr>(digits: &str) -> Option<T> {
    digits.parse().ok().or_else(|| digits.strip_suffix(['f', 'F', 'd', 'D'])?.parse().ok())
}

/// The variables' values for a list with a value for each parameter.
pub fn inputs(plan: &Plan, list: &str) -> Result<Vec<(u32, u64)>, String> {
    let (items, names) = (split(list), plan.target.parameter_names());
    if items.len() != names.len() {
        return Err(format!("{} values are given for the parameters ({})", items.len(), names.join(", ")));
    }
    let values = items.iter().enumerate().map(|(position, item)| {
        parameter(plan, position, item).map_err(|cause| format!("for `{}`, {cause}", names[position]))
    });
    Ok(values.collect::<Result<Vec<_>, String>>()?.concat())
}

fn parameter(plan: &Plan, position: usize, text: &str) -> Result<Vec<(u32, u64)>, String> {
    let own = || (0..).zip(plan.variables.iter()).filter(|(_, variable)| variable.parameter == Some(position));
    let length = own().find_map(|(index, variable)| match variable.role {
        Role::Length(most) => Some((index, most as usize)),
        _ => None,
    });
    let (mut values, items) = match (&plan.target.method().ty.parameters[position], length) {
        (Type::Array(element), Some((index, most))) if matches!(**element, Type::Prim(_)) => {
            let inside = text.strip_prefix(['[', '{']).and_then(|text| text.strip_suffix([']', '}']));
            let items = split(inside.ok_or_else(|| format!("`{text}` is no array such as [1, 2]"))?);
            if items.len() > most {
                return Err(format!("an array has at most {most} items"));
            }
            (vec![(index, items.len() as u64)], items)
        }
        (Type::Prim(_), _) => (Vec::new(), vec![text]),
        (Type::Class(class), _) if Prim::from_box_class(class).is_some() => (Vec::new(), vec![text]),
        _ if text == "_" => (Vec::new(), Vec::new()),
        (other, _) => return Err(format!("a {other} can't be given: write _ to leave it to polywalk")),
    };
    for ((index, variable), item) in own().filter(|(_, variable)| variable.role == Role::Value).zip(items) {
        values.push((index, scalar(variable.prim, item)?.1));
    }
    Ok(values)
}
