//! Classes that stand for the anonymous classes in a test's source, whose real names `javac` will choose.

use super::fresh_name;
use crate::classfile::{Access, ClassFile, Nesting, Origin};
use crate::link::Program;
use crate::outcome::Stop;
use crate::shadow::MethodId;

/// What the name of such a class contains.
pub(crate) const ANONYMOUS: &str = "$$Anonymous$";

/// Links the class under a name of its own, since others may come with the same one. Gives its constructor.
pub(crate) fn define_anonymous(program: &mut Program, bytes: &[u8]) -> Result<MethodId, Stop> {
    let refuse = |cause: &str| Stop::Unsupported(format!("an anonymous class is damaged: {cause}"));
    let parse = |bytes: &[u8]| ClassFile::parse(bytes, Origin::Folder(0)).map_err(|cause| refuse(&cause));
    let given = parse(bytes)?.name;
    let mut file =
        parse(&with_suffix(bytes, &given, &fresh_name(program, ANONYMOUS)).ok_or_else(|| refuse("its name"))?)?;
    file.nesting = Some(Nesting { outer: None, simple_name: None, access: Access::default() });
    file.enclosing_class = Some(given);
    let constructor = file.methods.iter().position(|method| method.name == "<init>");
    let constructor = constructor.ok_or_else(|| refuse("it has no constructor"))?;
    let class = program.define(file)?;
    program.method_id(class, constructor).ok_or_else(Stop::unverifiable)
}

/// Lengthens the constant that holds `name`. Nothing in a class file counts the bytes of its constants.
fn with_suffix(bytes: &[u8], name: &str, suffix: &str) -> Option<Vec<u8>> {
    const UTF8_TAG: u8 = 1;
    // A class file spells each UTF-16 unit by itself, so one beyond the basic plane takes six bytes.
    let encode = |unit: u16| match unit {
        1..=0x7F => vec![unit as u8],
        0..=0x7FF => vec![0xC0 | (unit >> 6) as u8, 0x80 | (unit & 0x3F) as u8],
        _ => vec![0xE0 | (unit >> 12) as u8, 0x80 | (unit >> 6 & 0x3F) as u8, 0x80 | (unit & 0x3F) as u8],
    };
    let constant = |text: &str| {
        let text: Vec<u8> = text.encode_utf16().flat_map(encode).collect();
        Some([&[UTF8_TAG][..], &u16::try_from(text.len()).ok()?.to_be_bytes(), &text].concat())
    };
    let (old, new) = (constant(name)?, constant(&format!("{name}{suffix}"))?);
    let start = bytes.windows(old.len()).position(|window| window == old)?;
    Some([&bytes[..start], &new, &bytes[start + old.len()..]].concat())
}
