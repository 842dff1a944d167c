//! The bytes that polywalk and the helper JVM exchange. `java/Helper.java` is the other end.

use std::io::{self, Read};

use driver_gen::{Expr, Formula, Operand, Scalar, Script, Value};
use jvm_interp::classfile::MemberRef;
use jvm_interp::names::dotted;
use jvm_interp::{MathClass, MathFn, MethodType, Prim, Type};

use crate::suite::JvmReplay;

#[derive(Default)]
pub struct Message(pub Vec<u8>);

impl Message {
    pub fn class_path(entries: &[String]) -> Message {
        Message::default().with_texts(entries)
    }

    /// It gets no answer.
    pub fn preload(classes: &[String]) -> Message {
        Message(vec![b'P']).with_texts(classes)
    }

    fn with_texts(mut self, texts: &[String]) -> Message {
        self.count(texts.len());
        texts.iter().for_each(|text| self.text(text));
        self
    }

    pub fn math(class: MathClass, function: MathFn, a: f64, b: f64) -> Message {
        let mut message = Message(vec![b'M', (class == MathClass::StrictMath).into()]);
        message.text(function.name());
        message.0.extend([a, b].into_iter().flat_map(f64::to_be_bytes));
        message
    }

    pub fn replay(script: &Script, changes_statics: bool) -> Message {
        let mut body = Message::default();
        body.count(script.call);
        body.count(script.steps.len());
        body.0.push(script.observes_exception().into());
        for step in &script.steps {
            body.0.push(matches!(step.ty, Some(Type::Prim(_))).into());
            let mut expression = Message::default();
            expression.expr(&step.expr);
            body.nested(&expression);
        }
        let mut message = Message(vec![b'R', changes_statics.into()]);
        message.nested(&body);
        message
    }

    fn nested(&mut self, inner: &Message) {
        self.count(inner.0.len());
        self.0.extend(&inner.0);
    }

    fn count(&mut self, count: usize) {
        self.0.extend((count as u32).to_be_bytes());
    }

    fn text(&mut self, text: &str) {
        self.count(text.encode_utf16().count());
        self.0.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
    }

    fn ty(&mut self, ty: &Type) {
        self.text(&format!("[{}", dotted(&ty.descriptor())));
    }

    fn all(&mut self, exprs: &[Expr]) {
        self.count(exprs.len());
        exprs.iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Null => self.0.push(b'N'),
            Expr::Thrown => self.0.push(b'X'),
            Expr::Scalar { value, .. } | Expr::Boxed { value, .. } => {
                self.0.extend([b'S', value.0.descriptor() as u8]);
                self.0.extend(value.1.to_be_bytes());
            }
            Expr::Text(text) => {
                self.0.push(b'T');
                self.text(text);
            }
            Expr::StandardInput(text) => {
                self.0.push(b'I');
                self.text(text);
            }
            Expr::Class(ty) => {
                self.0.push(b'Y');
                self.ty(ty);
            }
            Expr::Map { .. } => self.0.push(b'M'),
            Expr::Stub { stub, arguments } => {
                let (name, bytes) = stub.class_file();
                self.0.push(b'B');
                self.text(&dotted(name));
                self.nested(&Message(bytes.clone()));
                self.all(arguments);
            }
            Expr::Local(step) => {
                self.0.push(b'V');
                self.count(*step);
            }
            Expr::Array { element, items, .. } => {
                self.0.push(b'A');
                self.ty(element);
                self.all(items);
            }
            Expr::Collection { items, distinct, .. } => {
                self.0.push(if *distinct { b'U' } else { b'L' });
                self.all(items);
            }
            Expr::Lambda(lambda) => {
                self.0.push(b'P');
                self.ty(&Type::class(&lambda.method.class));
                let formula = match lambda.formula {
                    Formula::Line => b'L',
                    Formula::Parabola => b'P',
                    Formula::Constant => b'C',
                    Formula::Cubic => b'U',
                    Formula::Bowl => b'B',
                    Formula::Identity => b'I',
                };
                self.0.extend([formula, lambda.result.prim().descriptor() as u8]);
                self.count(lambda.parameters.len());
                for operand in &lambda.parameters {
                    self.ty(&Type::class(if let Operand::Boxed(prim) = operand {
                        prim.box_class()
                    } else {
                        "java/lang/Object"
                    }));
                }
            }
            Expr::Element(array, index) => {
                self.0.push(b'E');
                self.expr(array);
                self.count(*index as usize);
            }
            Expr::Field { object, field } => {
                self.0.push(b'F');
                self.ty(&Type::class(&field.class));
                self.text(&field.name);
                self.expr(object.as_deref().unwrap_or(&Expr::Null));
            }
            Expr::Assign { place, value } => {
                self.0.push(b'=');
                self.expr(place);
                self.expr(value);
            }
            Expr::Call { receiver, method, arguments } => self.call(receiver.as_deref(), method, arguments),
        }
    }

    fn call(&mut self, receiver: Option<&Expr>, method: &MemberRef, arguments: &[Expr]) {
        let is_constructor = &*method.name == "<init>";
        self.0.push(if is_constructor { b'K' } else { b'C' });
        self.ty(&Type::class(&method.class));
        if !is_constructor {
            self.text(&method.name);
        }
        let (parameters, result) =
            MethodType::parse(&method.descriptor).map(|ty| (ty.parameters, ty.result)).unwrap_or_default();
        self.count(parameters.len());
        parameters.iter().for_each(|parameter| self.ty(parameter));
        if !is_constructor {
            self.count(result.iter().count());
            result.iter().for_each(|result| self.ty(result));
            self.expr(receiver.unwrap_or(&Expr::Null));
        }
        self.all(arguments);
    }
}

fn bytes<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut buffer = [0; N];
    input.read_exact(&mut buffer).map(|()| buffer)
}

pub fn read_double(input: &mut impl Read) -> io::Result<f64> {
    bytes(input).map(f64::from_be_bytes)
}

fn read_count(input: &mut impl Read) -> io::Result<u32> {
    bytes(input).map(u32::from_be_bytes)
}

fn read_units(input: &mut impl Read) -> io::Result<Vec<u16>> {
    (0..read_count(input)?).map(|_| bytes(input).map(u16::from_be_bytes)).collect()
}

fn read_text(input: &mut impl Read) -> io::Result<String> {
    Ok(String::from_utf16_lossy(&read_units(input)?))
}

fn read_class_name(input: &mut impl Read) -> io::Result<String> {
    Ok(read_text(input)?.replace('.', "/"))
}

fn garbled() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the answer is garbled")
}

pub fn read_replay(input: &mut impl Read) -> io::Result<JvmReplay> {
    let mut values = Vec::new();
    loop {
        match bytes(input)? {
            [b'.'] => return Ok(JvmReplay { values, printed: read_text(input)? }),
            [kind] => values.push(read_value(kind, input)?),
        }
    }
}

fn read_value(kind: u8, input: &mut impl Read) -> io::Result<Value> {
    Ok(match kind {
        b'N' => Value::Null,
        b'O' => Value::Object,
        b'S' | b'B' => {
            let prim = Prim::from_descriptor(bytes::<1>(input)?[0].into()).ok_or_else(garbled)?;
            let scalar = Scalar(prim, u64::from_be_bytes(bytes(input)?));
            if kind == b'S' { Value::Scalar(scalar) } else { Value::Boxed(scalar) }
        }
        b'T' => Value::Text(read_units(input)?),
        b'X' => Value::Threw(read_class_name(input)?),
        b'E' => Value::Enum { class: read_class_name(input)?, name: read_text(input)? },
        b'A' => {
            let Some(Type::Array(element)) = Type::parse(&read_class_name(input)?) else { return Err(garbled()) };
            let length = read_count(input)?;
            let items = (0..read_count(input)?).map(|_| read_value(bytes::<1>(input)?[0], input));
            Value::Array { element: *element, length, items: items.collect::<io::Result<_>>()? }
        }
        _ => return Err(garbled()),
    })
}
