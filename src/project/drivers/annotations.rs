//! The annotations of Symbolic PathFinder.

use std::sync::Arc;

use driver_gen::{Driver, Expr, Target};
use jvm_interp::Type;
use jvm_interp::classfile::{Annotation, ClassFile, Field, MemberRef};

use super::full_name;
use super::jpf::SymbolicFields;
use crate::project::precondition;
use crate::search::{Precondition, Term, parameter_position};

const PACKAGE: &str = "gov/nasa/jpf/symbc/";

fn value<'a>(annotations: &'a [Annotation], name: &str) -> Option<&'a str> {
    let annotation = annotations.iter().find(|annotation| annotation.class.strip_prefix(PACKAGE) == Some(name))?;
    Some(annotation.strings.first().map_or("", |(_, value)| value.trim()))
}

fn is_true(annotations: &[Annotation], name: &str) -> bool {
    value(annotations, name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

/// Whether the method asks to stay an opaque call.
pub fn is_concrete(method: &Target) -> bool {
    is_true(&method.method().annotations, "Concrete")
}

pub fn has_preconditions(method: &Target) -> bool {
    value(&method.method().annotations, "Preconditions").is_some_and(|text| !text.is_empty())
}

/// The fields of the method's class that are inputs of its calls. An annotation wins over the `.jpf` file's choice.
pub fn symbolic_fields(method: &Target, chosen: SymbolicFields) -> Vec<MemberRef> {
    let is_symbolic = |field: &&Field| {
        let is_static = field.access.is_static();
        let is_chosen = match value(&field.annotations, "Symbolic") {
            Some(_) => is_true(&field.annotations, "Symbolic"),
            None => !field.access.is_synthetic() && if is_static { chosen.statics } else { chosen.instance },
        };
        is_chosen && (is_static || method.needs_receiver()) && why_not_symbolic(field, chosen.references).is_none()
    };
    let fields = method.class.fields.iter().filter(is_symbolic);
    fields.map(|field| MemberRef::new(&method.class.name, &field.name, &field.descriptor)).collect()
}

fn why_not_symbolic(field: &Field, takes_references: bool) -> Option<&'static str> {
    match field.ty {
        _ if field.access.is_final() => Some("the field is final"),
        Type::Prim(_) => None,
        _ => (!takes_references).then_some("a field that holds an object is an input only with symbolic.lazy=true"),
    }
}

pub fn all(class: &ClassFile) -> impl Iterator<Item = &Annotation> {
    let of_fields = class.fields.iter().flat_map(|field| &field.annotations);
    class.annotations.iter().chain(of_fields).chain(class.methods.iter().flat_map(|method| &method.annotations))
}

/// A warning for each annotation in the class that has no effect.
pub fn ignored(class: &Arc<ClassFile>, is_lazy: bool, is_target: impl Fn(&Target) -> bool) -> Vec<String> {
    let owner = Type::class(&class.name);
    let fields = class.fields.iter().filter(|field| is_true(&field.annotations, "Symbolic"));
    let mut warnings: Vec<String> = fields
        .filter_map(|field| {
            Some(format!("@Symbolic on {owner}#{} is ignored: {}", field.name, why_not_symbolic(field, is_lazy)?))
        })
        .collect();
    for method in Target::all(class) {
        let (annotations, ty) = (&method.method().annotations, &method.method().ty);
        let is_function = method.method().access.is_static()
            && ty.result.is_some()
            && ty.parameters.iter().chain(&ty.result).all(|ty| matches!(ty, Type::Prim(_)));
        let mut ignore = |name: &str, reason: &str| {
            warnings.push(format!("@{name} on {} is ignored: {reason}", full_name(&method)));
        };
        if is_concrete(&method) && !is_function {
            ignore("Concrete", "only a static method from primitives to a primitive can be opaque");
        }
        if value(annotations, "Partition").is_some() {
            ignore("Partition", "the solver chooses the inputs of an opaque call by itself");
        }
        if value(annotations, "Preconditions").is_some() && !is_target(&method) {
            ignore("Preconditions", "it restricts only the calls that tests make");
        }
    }
    warnings
}

/// The method's `@Preconditions`, with the values of the parameters that the driver holds put in.
pub fn preconditions(target: &Target, driver: &Driver) -> Result<Vec<Precondition>, String> {
    let Some(text) = value(&target.method().annotations, "Preconditions").filter(|text| !text.is_empty()) else {
        return Ok(Vec::new());
    };
    let mut conditions = precondition::parse(text)?;
    for condition in &mut conditions {
        bind(&mut condition.left, target, driver)?;
        bind(&mut condition.right, target, driver)?;
    }
    Ok(conditions)
}

fn bind(term: &mut Term, target: &Target, driver: &Driver) -> Result<(), String> {
    let name = match term {
        Term::Number(_) => return Ok(()),
        Term::Apply(_, operands) => return operands.iter_mut().try_for_each(|operand| bind(operand, target, driver)),
        Term::Parameter(name) => name,
    };
    let is_number = |field: &MemberRef| *field.name == **name && field.descriptor.len() == 1;
    if parameter_position(&target.parameter_names(), name).is_none() && driver.fields.iter().any(is_number) {
        return Ok(());
    }
    let position = parameter_position(&target.parameter_names(), name)
        .filter(|&position| matches!(target.method().ty.parameters[position], Type::Prim(_)))
        .ok_or_else(|| {
            format!("`{name}` is no primitive parameter or symbolic field, or the class was compiled without -g")
        })?;
    let mut values = driver.preludes.iter().filter_map(|prelude| prelude.argument(position));
    let Some(first @ Expr::Scalar { value, .. }) = values.next() else { return Ok(()) };
    if values.any(|other| other != first) {
        return Err(format!("main passes several values for `{name}`"));
    }
    let number = value.floating().map_or_else(|| (value.1 as i64).to_string(), |real| format!("{real:e}"));
    *term = Term::Number(number.parse()?);
    Ok(())
}
