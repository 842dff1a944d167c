//! The keys `symbolic.min_int`, `symbolic.max_double_x` and their like.

use driver_gen::{Driver, Target};
use indexmap::IndexMap;
use jvm_interp::{Prim, Type};

use super::properties::Properties;
use crate::project::drivers::other_inputs;
use crate::search::Range;

const TYPES: [(&str, Prim); 8] = [
    ("_int", Prim::Int),
    ("_long", Prim::Long),
    ("_short", Prim::Short),
    ("_byte", Prim::Byte),
    ("_char", Prim::Char),
    ("_double", Prim::Double),
    ("int", Prim::Int),
    ("real", Prim::Double),
];

/// By type and input. The empty name stands for all inputs of the type.
#[derive(Clone, Debug, Default)]
pub struct Ranges(IndexMap<(Prim, String), Range>);

/// Which end the key sets, 0 or 1, and of what.
fn meaning(key: &str) -> Option<(usize, Prim, &str)> {
    let (end, rest) =
        (0..).zip(["symbolic.min", "symbolic.max"]).find_map(|(end, start)| Some((end, key.strip_prefix(start)?)))?;
    let (prim, rest) = TYPES.iter().find_map(|&(spelling, prim)| Some((prim, rest.strip_prefix(spelling)?)))?;
    Some((end, prim, if rest.is_empty() { rest } else { rest.strip_prefix('_')? }))
}

impl Ranges {
    pub fn take(properties: &mut Properties) -> Result<Ranges, String> {
        let mut ends: IndexMap<(Prim, String), [Option<String>; 2]> = IndexMap::new();
        for key in properties.keys().map(str::to_owned).collect::<Vec<String>>() {
            let Some((end, prim, name)) = meaning(&key) else { continue };
            let Some(value) = properties.take(&key) else { continue };
            format!("{value} ..").parse::<Range>().map_err(|cause| format!("{key}: {cause}"))?;
            ends.entry((prim, name.to_owned())).or_default()[end] = Some(value);
        }
        let range = |((prim, name), own): (&(Prim, String), &[Option<String>; 2])| {
            let general = ends.get(&(*prim, String::new()));
            let [low, high] = [0, 1].map(|end| own[end].as_deref().or(general.and_then(|ends| ends[end].as_deref())));
            let range = format!("{} .. {}", low.unwrap_or_default(), high.unwrap_or_default()).parse();
            let of = if name.is_empty() { prim.keyword() } else { name };
            Ok(((*prim, name.clone()), range.map_err(|cause| format!("for {of}, {cause}"))?))
        };
        ends.iter().map(range).collect::<Result<_, String>>().map(Ranges)
    }

    /// The inputs that have a range of their own.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|(_, name)| name.as_str()).filter(|name| !name.is_empty())
    }

    /// The range of each parameter of `target`, and of each of its other inputs, that has one.
    pub fn of(&self, target: &Target, driver: &Driver) -> Vec<(String, Range)> {
        let parameters = target.method().ty.parameters.iter().zip(target.parameter_names());
        let parameters = parameters.filter_map(|(ty, name)| Some((numbers_in(ty)?, name)));
        let range = |(prim, name): (Prim, String)| {
            // Symbolic PathFinder takes a float for a real, as it does a double.
            let prim = if prim == Prim::Float { Prim::Double } else { prim };
            let range = self.0.get(&(prim, name.clone())).or(self.0.get(&(prim, String::new())))?;
            Some((name, *range))
        };
        parameters.chain(other_inputs(driver)).filter_map(range).collect()
    }
}

pub fn numbers_in(ty: &Type) -> Option<Prim> {
    match ty {
        Type::Prim(prim) => Some(*prim),
        Type::Array(element) => numbers_in(element),
        Type::Class(class) => Prim::from_box_class(class),
    }
}
