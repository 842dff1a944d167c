//! Writes a stub as a class file (JVMS 4). Its methods have no jumps, so they need no stack maps.

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use jvm_interp::names::OBJECT;
use jvm_interp::{Prim, Type};

use super::{Stub, StubMethod};

const JAVA_8: u16 = 52;
const PUBLIC: u16 = 0x1;
const PRIVATE_FINAL: u16 = 0x12;
const FINAL_SUPER: u16 = 0x30;

// Each opcode of a family is the first one plus the operand's `kind`.
const ILOAD: u8 = 0x15;
const IADD: u8 = 0x60;
const IMUL: u8 = 0x68;
const I2L: u8 = 0x85;
const IRETURN: u8 = 0xac;
const ALOAD_0: u8 = 0x2a;
const RETURN: u8 = 0xb1;
const GETFIELD: u8 = 0xb4;
const PUTFIELD: u8 = 0xb5;
const INVOKESPECIAL: u8 = 0xb7;

fn kind(ty: &Type) -> u8 {
    match ty {
        Type::Prim(Prim::Long) => 1,
        Type::Prim(Prim::Float) => 2,
        Type::Prim(Prim::Double) => 3,
        Type::Prim(_) => 0,
        _ => 4,
    }
}

/// The local variable after `this` and these parameters.
fn local_after(parameters: &[Type]) -> u16 {
    1 + parameters.iter().map(|ty| 1 + u16::from(kind(ty) % 2)).sum::<u16>()
}

fn load(parameters: &[Type], position: usize) -> [u8; 2] {
    [ILOAD + kind(&parameters[position]), local_after(&parameters[..position]) as u8]
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

pub fn write(stub: &Stub) -> (String, Vec<u8>) {
    let mut hasher = DefaultHasher::new();
    format!("{:?}", (&stub.class, &stub.constructor, &stub.methods)).hash(&mut hasher);
    let name = format!("{}/PolywalkStub${:016x}", stub.package, hasher.finish()).trim_start_matches('/').to_owned();
    let fields = stub.methods.iter().flat_map(StubMethod::answers).collect();
    let bytes = Writer { name: &name, fields, pool: IndexSet::new(), methods: Vec::new() }.class(stub);
    (name, bytes)
}

struct Writer<'a> {
    name: &'a str,
    /// One for each answer.
    fields: Vec<Type>,
    /// The bytes of each constant.
    pool: IndexSet<Vec<u8>>,
    methods: Vec<Vec<u8>>,
}

impl Writer<'_> {
    fn class(mut self, stub: &Stub) -> Vec<u8> {
        let parent = if stub.constructor.is_some() { &stub.class } else { OBJECT };
        self.constructor(stub, parent);
        let mut first_field = 0;
        for method in &stub.methods {
            self.answering_method(method, first_field);
            first_field += method.answers().len();
        }
        let mut body = vec![FINAL_SUPER, self.class_constant(self.name), self.class_constant(parent)];
        body.extend(if stub.constructor.is_some() { vec![0] } else { vec![1, self.class_constant(&stub.class)] });
        body.push(self.fields.len() as u16);
        for (index, ty) in self.fields.clone().iter().enumerate() {
            body.extend([PRIVATE_FINAL, self.text(&format!("answer${index}")), self.text(&ty.descriptor()), 0]);
        }
        body.push(self.methods.len() as u16);
        let head = words(&[0xcafe, 0xbabe, 0, JAVA_8, self.pool.len() as u16 + 1]);
        [head, self.pool.into_iter().flatten().collect(), words(&body), self.methods.concat(), words(&[0])].concat()
    }

    /// The answers are there before the superclass's constructor runs, as the constants in the test's source are.
    fn constructor(&mut self, stub: &Stub, parent: &str) {
        let passed_on = stub.constructor_parameters();
        let parameters = [&passed_on[..], &self.fields].concat();
        let mut code = Vec::new();
        for field in 0..self.fields.len() {
            code.push(ALOAD_0);
            code.extend(load(&parameters, passed_on.len() + field));
            code.extend(self.field_access(PUTFIELD, field));
        }
        code.push(ALOAD_0);
        code.extend((0..passed_on.len()).flat_map(|position| load(&parameters, position)));
        code.push(INVOKESPECIAL);
        code.extend(self.member(10, parent, "<init>", stub.constructor.as_deref().unwrap_or("()V")).to_be_bytes());
        code.push(RETURN);
        let descriptor = format!("({})V", parameters.iter().map(Type::descriptor).collect::<String>());
        self.method("<init>", &descriptor, &parameters, &code);
    }

    fn answering_method(&mut self, method: &StubMethod, field: usize) {
        let (ty, mut code) = (method.ty(), Vec::new());
        let linear_in = method.linear_in.filter(|&position| position < ty.parameters.len());
        if let Some(position) = linear_in.filter(|_| method.answers().is_empty()) {
            code.extend(load(&ty.parameters, position));
        } else if let Some(result) = ty.result.as_ref().map(kind) {
            code.push(ALOAD_0);
            code.extend(self.field_access(GETFIELD, field));
            if let Some(position) = linear_in {
                let from = kind(&ty.parameters[position]);
                code.extend(load(&ty.parameters, position));
                // Each kind has three conversions, to the other kinds in their order.
                code.extend((from != result).then(|| I2L + 3 * from + result - u8::from(result > from)));
                code.extend([IMUL + result, ALOAD_0]);
                code.extend(self.field_access(GETFIELD, field + 1));
                code.push(IADD + result);
            }
        }
        code.push(ty.result.as_ref().map_or(RETURN, |result| IRETURN + kind(result)));
        for descriptor in [&*method.method.descriptor].into_iter().chain(method.bridges.iter().map(String::as_str)) {
            self.method(&method.method.name, descriptor, &ty.parameters, &code);
        }
    }

    fn method(&mut self, name: &str, descriptor: &str, parameters: &[Type], code: &[u8]) {
        let (locals, length) = (local_after(parameters), code.len() as u16);
        let head = [PUBLIC, self.text(name), self.text(descriptor), 1, self.text("Code"), 0, length + 12];
        self.methods.push([&words(&head), &words(&[locals + 4, locals, 0, length]), code, &words(&[0, 0])].concat());
    }

    fn field_access(&mut self, opcode: u8, field: usize) -> [u8; 3] {
        let descriptor = self.fields[field].descriptor();
        let [high, low] = self.member(9, self.name, &format!("answer${field}"), &descriptor).to_be_bytes();
        [opcode, high, low]
    }

    fn member(&mut self, tag: u8, class: &str, name: &str, descriptor: &str) -> u16 {
        let name_and_type = words(&[self.text(name), self.text(descriptor)]);
        let parts = words(&[self.class_constant(class), self.constant(12, &name_and_type)]);
        self.constant(tag, &parts)
    }

    fn class_constant(&mut self, name: &str) -> u16 {
        let name = self.text(name);
        self.constant(7, &name.to_be_bytes())
    }

    fn text(&mut self, text: &str) -> u16 {
        let bytes = cesu8::to_java_cesu8(text);
        self.constant(1, &[&words(&[bytes.len() as u16]), &bytes[..]].concat())
    }

    fn constant(&mut self, tag: u8, bytes: &[u8]) -> u16 {
        self.pool.insert_full([&[tag], bytes].concat()).0 as u16 + 1
    }
}
