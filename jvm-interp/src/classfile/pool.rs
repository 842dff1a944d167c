//! The constant pool, with every index checked.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use classfile_parser::constant_info::ConstantInfo;
use rustc_hash::FxHashMap;

use super::reader::{Parsed, Reader};
use super::{Constant, Dynamic, MemberRef};
use crate::ops::Bits;
use crate::types::{Num, Type};

/// How deep dynamic constants may nest. javac needs 3.
const MAX_CONSTANT_NESTING: u8 = 16;
/// The longest class name, in bytes.
const MAX_NAME_LENGTH: usize = 2048;
/// Two bytes can name a long text, so a small file could otherwise fill the memory with copies of it.
const MAX_COPIED_TEXT: usize = 64 << 20;

#[derive(Debug)]
enum Entry {
    /// The text, and its UTF-16 where the text had to replace a lone surrogate.
    Text(Arc<str>, Option<Arc<[u16]>>),
    Number(Num, u64),
    Class(u16),
    String(u16),
    Member(u16, u16),
    NameAndType(u16, u16),
    MethodHandle(u8, u16),
    MethodType(u16),
    Dynamic(u16, u16),
    Unusable,
}

#[derive(Debug)]
pub(super) struct Pool {
    entries: Vec<Entry>,
    bootstraps: Vec<(u16, Vec<u16>)>,
    /// Constants with their height, so that one used many times is built once.
    built: Mutex<FxHashMap<u16, (Constant, u8)>>,
    copied: AtomicUsize,
}

impl Pool {
    pub fn new(constants: Vec<ConstantInfo>) -> Pool {
        let entries = std::iter::once(Entry::Unusable).chain(constants.into_iter().map(entry)).collect();
        Pool { entries, bootstraps: Vec::new(), built: Mutex::default(), copied: AtomicUsize::new(0) }
    }

    pub fn read_bootstraps(&mut self, attribute: &[u8]) -> Parsed<()> {
        self.bootstraps = Reader::new(attribute).list(|reader| Ok((reader.u16()?, reader.list(Reader::u16)?)))?;
        Ok(())
    }

    fn entry(&self, index: u16) -> &Entry {
        self.entries.get(usize::from(index)).unwrap_or(&Entry::Unusable)
    }

    pub fn text(&self, index: u16) -> Parsed<&Arc<str>> {
        match self.entry(index) {
            Entry::Text(text, _) => Ok(text),
            _ => Err(wrong(index, "text")),
        }
    }

    /// Counts text that is about to be copied.
    fn spend<'a>(&self, text: &'a str) -> Parsed<&'a str> {
        let copied = self.copied.fetch_add(text.len(), Ordering::Relaxed);
        if copied < MAX_COPIED_TEXT {
            Ok(text)
        } else {
            Err(format!("its names expand to more than {} MB", MAX_COPIED_TEXT >> 20))
        }
    }

    pub fn string(&self, index: u16) -> Parsed<String> {
        self.spend(self.text(index)?).map(str::to_owned)
    }

    pub fn class_name(&self, index: u16) -> Parsed<String> {
        self.spend(self.class(index)?).map(str::to_owned)
    }

    pub fn class(&self, index: u16) -> Parsed<&Arc<str>> {
        let Entry::Class(name) = *self.entry(index) else { return Err(wrong(index, "a class")) };
        let name = self.text(name)?;
        if (1..=MAX_NAME_LENGTH).contains(&name.len()) { Ok(name) } else { Err(wrong(index, "a valid class name")) }
    }

    /// [`relabel_new_constants`] has made strings of these.
    pub fn module_or_package(&self, index: u16) -> Parsed<String> {
        let Entry::String(name) = *self.entry(index) else { return Err(wrong(index, "a module or package")) };
        self.string(name)
    }

    /// A class where index 0 means none.
    pub fn optional_class(&self, index: u16) -> Parsed<Option<&Arc<str>>> {
        (index != 0).then(|| self.class(index)).transpose()
    }

    pub fn class_type(&self, index: u16) -> Parsed<Type> {
        let name = self.spend(self.class(index)?)?;
        Type::from_class_name(name).ok_or_else(|| format!("{name} is not a type"))
    }

    fn name_and_type(&self, index: u16) -> Parsed<(Arc<str>, Arc<str>)> {
        match *self.entry(index) {
            Entry::NameAndType(name, ty) => Ok((self.text(name)?.clone(), self.text(ty)?.clone())),
            _ => Err(wrong(index, "a name and type")),
        }
    }

    pub fn member(&self, index: u16) -> Parsed<MemberRef> {
        let Entry::Member(class, rest) = *self.entry(index) else { return Err(wrong(index, "a field or method")) };
        let (name, descriptor) = self.name_and_type(rest)?;
        Ok(MemberRef { class: self.class(class)?.clone(), name, descriptor })
    }

    pub fn constant(&self, index: u16) -> Parsed<Constant> {
        self.nested_constant(index, 0).map(|(constant, _)| constant)
    }

    fn nested_constant(&self, index: u16, depth: u8) -> Parsed<(Constant, u8)> {
        let built = || self.built.lock().unwrap_or_else(PoisonError::into_inner);
        let known = built().get(&index).cloned();
        if depth + known.as_ref().map_or(0, |&(_, height)| height) > MAX_CONSTANT_NESTING {
            return Err(format!("dynamic constants nest more than {MAX_CONSTANT_NESTING} deep"));
        }
        if let Some(known) = known {
            return Ok(known);
        }
        let constant = match *self.entry(index) {
            Entry::Number(num, bits) => return Ok((Constant::Number(num, bits), 0)),
            Entry::Class(_) => (Constant::Class(self.class_type(index)?), 0),
            Entry::String(text) => (Constant::String(self.utf16(text)?), 0),
            Entry::MethodHandle(kind, member) => (Constant::MethodHandle(kind, self.member(member)?), 0),
            Entry::MethodType(descriptor) => (Constant::MethodType(self.text(descriptor)?.clone()), 0),
            Entry::Dynamic(bootstrap, rest) => self.dynamic(bootstrap, rest, depth)?,
            _ => return Err(wrong(index, "a loadable constant")),
        };
        built().insert(index, constant.clone());
        Ok(constant)
    }

    fn utf16(&self, index: u16) -> Parsed<Arc<[u16]>> {
        match self.entry(index) {
            Entry::Text(_, Some(exact)) => Ok(exact.clone()),
            _ => Ok(self.text(index)?.encode_utf16().collect()),
        }
    }

    fn dynamic(&self, bootstrap: u16, name_and_type: u16, depth: u8) -> Parsed<(Constant, u8)> {
        let (handle, indices) = self.bootstraps.get(usize::from(bootstrap)).ok_or("a bootstrap method is missing")?;
        let Entry::MethodHandle(_, method) = *self.entry(*handle) else { return Err(wrong(*handle, "a handle")) };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        let mut height = 0;
        let mut arguments = Vec::with_capacity(indices.len());
        for &index in indices {
            let (argument, below) = self.nested_constant(index, depth + 1)?;
            height = height.max(below + 1);
            arguments.push(argument);
        }
        let dynamic = Dynamic { name, descriptor, bootstrap: self.member(method)?, arguments };
        Ok((Constant::Dynamic(Arc::new(dynamic)), height))
    }
}

fn wrong(index: u16, expected: &str) -> String {
    format!("constant {index} is not {expected}")
}

fn entry(constant: ConstantInfo) -> Entry {
    match constant {
        ConstantInfo::Utf8(text) if text.bytes.is_ascii() => Entry::Text(text.utf8_string.into(), None),
        ConstantInfo::Utf8(text) => {
            let units = decode_modified_utf8(&text.bytes);
            Entry::Text(String::from_utf16_lossy(&units).into(), Some(units.into()))
        }
        ConstantInfo::Integer(c) => Entry::Number(Num::Int, c.value.raw()),
        ConstantInfo::Float(c) => Entry::Number(Num::Float, c.value.raw()),
        ConstantInfo::Long(c) => Entry::Number(Num::Long, c.value.raw()),
        ConstantInfo::Double(c) => Entry::Number(Num::Double, c.value.raw()),
        ConstantInfo::Class(c) => Entry::Class(c.name_index),
        ConstantInfo::String(c) => Entry::String(c.string_index),
        ConstantInfo::FieldRef(c) => Entry::Member(c.class_index, c.name_and_type_index),
        ConstantInfo::MethodRef(c) => Entry::Member(c.class_index, c.name_and_type_index),
        ConstantInfo::InterfaceMethodRef(c) => Entry::Member(c.class_index, c.name_and_type_index),
        ConstantInfo::NameAndType(c) => Entry::NameAndType(c.name_index, c.descriptor_index),
        ConstantInfo::MethodHandle(c) => Entry::MethodHandle(c.reference_kind, c.reference_index),
        ConstantInfo::MethodType(c) => Entry::MethodType(c.descriptor_index),
        ConstantInfo::InvokeDynamic(c) => Entry::Dynamic(c.bootstrap_method_attr_index, c.name_and_type_index),
        ConstantInfo::Unusable => Entry::Unusable,
    }
}

/// `classfile-parser` goes through UTF-8, which loses lone surrogates.
fn decode_modified_utf8(mut bytes: &[u8]) -> Vec<u16> {
    let low = |byte: u8, bits: u32| u16::from(byte) & ((1 << bits) - 1);
    let mut units = Vec::with_capacity(bytes.len());
    loop {
        let (unit, length) = match *bytes {
            [] => return units,
            [a @ 0xE0..=0xFF, b, c, ..] => (low(a, 4) << 12 | low(b, 6) << 6 | low(c, 6), 3),
            [a @ 0xC0..=0xFF, b, ..] => (low(a, 5) << 6 | low(b, 6), 2),
            [a, ..] => (a.into(), 1),
        };
        units.push(unit);
        bytes = &bytes[length..];
    }
}

/// Relabels the constants that `classfile-parser` rejects as others of the same layout.
pub(super) fn relabel_new_constants(class: &mut [u8]) -> Parsed<()> {
    const POOL_COUNT_OFFSET: usize = 8;
    let u16_at = |class: &[u8], at: usize| Reader::new(class.get(at..).unwrap_or_default()).u16().map(usize::from);
    let count = u16_at(class, POOL_COUNT_OFFSET)?;
    if count == 0 {
        return Err("the constant pool has no size".into());
    }
    let (mut at, mut index) = (POOL_COUNT_OFFSET + 2, 1);
    while index < count {
        let tag = class.get_mut(at).ok_or("the constant pool is cut short")?;
        *tag = match *tag {
            17 => 18,     // Dynamic, as InvokeDynamic
            19 | 20 => 8, // Module and Package, as String
            other => other,
        };
        let tag = *tag;
        at += match tag {
            1 => 3 + u16_at(class, at + 1)?,
            7 | 8 | 16 => 3,
            15 => 4,
            3 | 4 | 9..=12 | 18 => 5,
            5 | 6 => 9,
            _ => return Err(format!("constant {index} has the unknown tag {tag}")),
        };
        index += if matches!(tag, 5 | 6) { 2 } else { 1 };
    }
    Ok(())
}
