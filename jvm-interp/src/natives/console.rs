//! `System.out`, `System.err` and `System.in`.

use super::Behaviour::{Forbidden, Native, Shadowed};
use super::{Behaviour, Call, Signature};
use crate::exec::CELLS_PER_STEP;
use crate::interpreter::Interpreter;
use crate::link::ClassId;
use crate::names::STRING;
use crate::observer::SlotOf;
use crate::ops::Bits;
use crate::outcome::Stop;
use crate::shadow::{Concretisation, Shadow, Slot};
use crate::synthetic::ClassBuilder;
use crate::types::{Prim, Type};

const PRINT_STREAM: &str = "java/io/PrintStream";
/// The classes of the standard streams. Those of the first two override every public method of `PrintStream`.
const OUT: &str = "$StandardOutput";
const ERR: &str = "$StandardError";
const IN: &str = "$StandardInput";

/// Output past this many bytes in a run is dropped.
const MAX_OUTPUT: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Console {
    pub discards: bool,
    /// The object in `System.out`.
    pub standard_output: u64,
    text: String,
    /// The start of a character whose bytes are being written one at a time.
    partial: Vec<u8>,
}

impl Console {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.partial.clear();
    }

    fn write(&mut self, text: &str) {
        if self.text.len() < MAX_OUTPUT {
            self.text.push_str(text);
        }
    }

    fn write_bytes(&mut self, bytes: impl Iterator<Item = u8>) {
        let mut pending = std::mem::take(&mut self.partial);
        pending.extend(bytes);
        match std::str::from_utf8(&pending) {
            Err(error) if error.error_len().is_none() => self.partial = pending.split_off(error.valid_up_to()),
            _ => {}
        }
        self.write(&String::from_utf8_lossy(&pending));
    }
}

pub(super) fn find<S: Shadow>(Signature { class, name, .. }: Signature) -> Option<Behaviour<S>> {
    Some(match (class, name) {
        (OUT | ERR, "print" | "println" | "append") => Shadowed(print),
        (OUT | ERR, "printf" | "format") => Native(print_formatted),
        (OUT | ERR, "write" | "writeBytes") => Native(write),
        (OUT | ERR, "charset") => Native(|vm, _| vm.static_named("java/nio/charset/StandardCharsets", "UTF_8")),
        (OUT | ERR, "close") => Forbidden("closing a standard stream"),
        (OUT | ERR, _) => Behaviour::NOTHING,
        (IN, _) => Forbidden("standard input"),
        _ => return None,
    })
}

/// Printing a number or a string has no effect that the program can see. Printing an object runs its `toString`.
pub(super) fn is_exact(Signature { class, name, method, .. }: Signature) -> bool {
    let is_plain = |ty: &Type| matches!(ty, Type::Prim(_)) || *ty == Type::class(STRING);
    matches!((class, name), (OUT | ERR, "print" | "println")) && method.ty.parameters.iter().all(is_plain)
}

impl<S: Shadow> Interpreter<S> {
    pub(super) fn open_standard_streams(&mut self) -> Result<(), Stop> {
        let print_stream = self.program.class_path.load(PRINT_STREAM)?;
        for (field, name) in [("out", OUT), ("err", ERR), ("in", IN)] {
            let mut class =
                ClassBuilder::new(name.into(), if name == IN { "java/io/InputStream" } else { PRINT_STREAM });
            if name == IN {
                class.native("read", "()I", false);
            } else {
                let public =
                    print_stream.methods.iter().filter(|method| method.access.is_public() && method.name != "<init>");
                public.for_each(|method| _ = class.native(&method.name, &method.descriptor, false));
            }
            self.program.define(class.finish())?;
            let stream = self.sole_instance(name)?;
            self.set_static("java/lang/System", field, stream)?;
            if name == OUT {
                self.console.standard_output = stream;
            }
        }
        Ok(())
    }

    /// Puts a stream of a string's bytes in `System.in`, which the end of the run undoes.
    pub(crate) fn feed_standard_input(&mut self, string: u64) -> Result<(), Stop> {
        let class = self.program.array_of(ClassId::of_prim(Prim::Byte))?;
        let cells = self.non_null(string).map(|string| self.string_cells(string))?;
        let (text, length) = (self.text(string), self.array_length(cells));
        let bytes = if text.is_ascii() && length.bits == text.len() as u64 {
            let bytes = self.heap.allocate(class, text.len())?;
            self.heap.copy((cells, 0), (bytes, 0), text.len());
            self.heap.set_length_tag(bytes, length.tag);
            bytes
        } else {
            self.concretise_contents(cells, Concretisation::Native);
            self.array_from(ClassId::of_prim(Prim::Byte), text.bytes().map(|byte| i32::from(byte as i8).raw()))?
        };
        let stream = self.construct_named("java/io/ByteArrayInputStream.<init>([B)V", &[bytes])?;
        self.set_static("java/lang/System", "in", stream)
    }

    /// Whether text for this stream is kept. That of a static initialiser is only logged.
    fn captures(&mut self, stream: u64) -> bool {
        let is_standard_output = stream == self.console.standard_output;
        if is_standard_output && self.is_initialising {
            self.initialisers.note_printing();
        }
        is_standard_output && !self.is_initialising && !self.console.discards
    }
}

fn print<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<SlotOf<S>, Stop> {
    let (file, index) = vm.method_at(call.method);
    let method = &file.methods[index];
    let mut text = Vec::new();
    // The steps are the same whether the output is captured or not.
    vm.muted(Concretisation::Printed, |vm| {
        let Some(ty) = method.ty.parameters.first() else { return Ok(()) };
        let mut value = call.arguments[1];
        match ty {
            Type::Array(_) => {
                value.bits = vm.call_concrete("java/lang/String.valueOf([C)Ljava/lang/String;", &[call[1]])?
            }
            Type::Class(class) if class != STRING => {
                value.bits =
                    vm.call_concrete("java/lang/String.valueOf(Ljava/lang/Object;)Ljava/lang/String;", &[call[1]])?;
            }
            _ => {}
        }
        if method.ty.parameters.len() == 3 {
            value.bits =
                vm.call_concrete("java/lang/String.substring(II)Ljava/lang/String;", &[value.bits, call[2], call[3]])?;
        }
        if matches!(ty, Type::Prim(Prim::Float | Prim::Double)) && !vm.captures(call[0]) {
            vm.observer.concretise(value, Concretisation::Printed);
            return Ok(());
        }
        vm.spell(&mut text, ty, value, Concretisation::Printed)
    })?;
    if vm.captures(call[0]) {
        text.extend((method.name == "println").then_some(u16::from(b'\n')));
        vm.console.write(&String::from_utf16_lossy(&text));
    }
    Ok(call.arguments[0])
}

fn print_formatted<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let format = match call.arguments.len() {
        3 => "java/lang/String.format(Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;",
        _ => "java/lang/String.format(Ljava/util/Locale;Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/String;",
    };
    let string = vm.muted(Concretisation::Printed, |vm| vm.call_named(format, &call.arguments[1..]))?;
    if vm.captures(call[0]) {
        vm.console.write(&vm.text(string.bits));
    }
    Ok(call[0])
}

fn write<S: Shadow>(vm: &mut Interpreter<S>, call: &Call<S>) -> Result<u64, Stop> {
    let mut bytes = vec![Slot::concrete(call[1])];
    if vm.program.method(call.method).declaration().descriptor != "(I)V" {
        let array = vm.non_null(call[1])?;
        vm.concretise_contents(array, Concretisation::Printed);
        let all = vm.heap.contents(array);
        let part = if call.arguments.len() == 2 {
            Some(all)
        } else {
            all.get(call[2] as usize..).and_then(|rest| rest.get(..call[3] as usize))
        };
        bytes = part.map(<[_]>::to_vec).ok_or_else(|| vm.raise("java/lang/IndexOutOfBoundsException", ""))?;
    }
    vm.meter.charge(bytes.len() / CELLS_PER_STEP);

    if vm.captures(call[0]) {
        vm.console.write_bytes(bytes.iter().map(|byte| byte.bits as u8));
    }
    Ok(0)
}
