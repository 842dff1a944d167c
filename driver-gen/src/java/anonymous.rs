//! Anonymous classes: stubs, and lambdas in Java 7.

use jvm_interp::{Prim, Type};

use super::names::is_identifier;
use super::wrap::indented;
use super::{Audience, Writer};
use crate::lambda::{Lambda, PARAMETER_NAMES};
use crate::script::Expr;
use crate::stub::{Stub, StubMethod};

/// Java widens a number to a type that comes later here by itself.
fn width(ty: &Type) -> Option<usize> {
    [Prim::Int, Prim::Long, Prim::Float, Prim::Double].iter().position(|&prim| *ty == Type::Prim(prim))
}

impl Writer<'_> {
    pub(super) fn anonymous_class(&mut self, stub: &Stub, arguments: &[Expr]) -> String {
        let parameters = stub.constructor_parameters();
        let (passed_on, mut answers) = arguments.split_at(parameters.len().min(arguments.len()));
        if let Some(found) =
            stub.constructor.as_ref().and_then(|found| self.scope.resolve(&stub.class, "<init>", found))
        {
            self.note_deprecation(found.method().deprecated);
            self.method.thrown.extend(found.method().exceptions.iter().cloned());
            self.note_any_signature(found.method().signature.as_deref());
        }
        let passed_on: Vec<String> =
            passed_on.iter().zip(&parameters).map(|(argument, ty)| self.exact_argument(argument, ty)).collect();
        let mut methods = Vec::new();
        for method in &stub.methods {
            let own;
            (own, answers) = answers.split_at(method.answers().len().min(answers.len()));
            methods.push(self.answering_method(method, own));
        }
        let start = format!("new {}({})", self.type_name(&Type::class(&stub.class)), passed_on.join(", "));
        match self.audience {
            _ if methods.is_empty() => format!("{start} {{}}"),
            Audience::Person => format!("{start} {{ {} }}", methods.join(" ")),
            Audience::Compiler => format!("{start} {{\n{}}}", indented(&methods.join("\n"))),
        }
    }

    /// What a lambda is in Java 7.
    pub(super) fn class_with_one_method(&mut self, interface: &str, head: &str, statement: &str) -> String {
        let method = format!("@{} {head} {{ {statement} }}", self.class_name("java/lang/Override"));
        format!("new {interface}() {{\n{}}}", indented(&method))
    }

    pub(super) fn lambda_as_class(&mut self, lambda: &Lambda, interface: &str) -> String {
        let parameters = lambda.parameters.iter().zip(PARAMETER_NAMES);
        let parameters: Vec<String> =
            parameters.map(|(operand, name)| format!("{} {name}", self.type_name(&operand.ty()))).collect();
        let result = self.type_name(&lambda.result.ty());
        let head = format!("public {result} {}({})", lambda.method.name, parameters.join(", "));
        self.class_with_one_method(interface, &head, &format!("return {};", lambda.body()))
    }

    fn note_any_signature(&mut self, signature: Option<&str>) {
        if signature.is_some() {
            self.note_raw_type();
        }
    }

    fn answering_method(&mut self, method: &StubMethod, answers: &[Expr]) -> String {
        let (ty, member) = (method.ty(), &method.method);
        let declared = self.scope.resolve(&member.class, &member.name, &member.descriptor);
        let answers: Vec<String> = answers.iter().map(|answer| self.expr(answer)).collect();
        let mut names = declared.as_ref().map_or(Vec::new(), |declared| declared.parameter_names());
        // A parameter must not hide the variable, or the class, that the answer names.
        let is_usable =
            |name: &String| is_identifier(name) && !answers.iter().any(|answer| answer.split('.').next() == Some(name));
        if names.len() != ty.parameters.len() || !names.iter().all(is_usable) {
            names = (0..ty.parameters.len()).map(|position| format!("arg{position}")).collect();
        }
        let mut parameters: Vec<String> =
            ty.parameters.iter().zip(&names).map(|(ty, name)| format!("{} {name}", self.type_name(ty))).collect();
        if let Some(declared) = declared.as_ref().map(|declared| declared.method()) {
            self.note_deprecation(declared.deprecated);
            self.note_any_signature(declared.signature.as_deref());
            parameters
                .last_mut()
                .filter(|_| declared.access.is_varargs())
                .into_iter()
                .for_each(|last| *last = last.replace("[] ", "... "));
        }
        let body = match (&answers[..], method.linear_in.and_then(|at| ty.parameters.get(at).zip(names.get(at)))) {
            ([slope, constant], Some((parameter, name))) => {
                let result = ty.result.as_ref().filter(|result| width(result) < width(parameter));
                let cast = result.map(|result| format!("({result}) ")).unwrap_or_default();
                format!(" return {slope} * {cast}{name} + {constant}; ")
            }
            ([], Some((_, name))) => format!(" return {name}; "),
            ([answer, ..], _) => format!(" return {answer}; "),
            _ => String::new(),
        };
        let result = ty.result.as_ref().map_or("void".to_owned(), |result| self.type_name(result));
        format!(
            "@{} public {result} {}({}) {{{body}}}",
            self.class_name("java/lang/Override"),
            member.name,
            parameters.join(", ")
        )
    }
}
