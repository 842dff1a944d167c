//! A `module-info.class`.

use super::parse::{Attributes, outline};
use super::reader::{Parsed, Reader};

const TRANSITIVE: u16 = 0x20;

pub(crate) struct ModuleInfo {
    pub name: String,
    /// Each module, and whether those that read this one read it too.
    pub requires: Vec<(String, bool)>,
    /// The packages that are exported to all modules, in internal form.
    pub exports: Vec<String>,
}

impl ModuleInfo {
    pub fn parse(bytes: &[u8]) -> Parsed<ModuleInfo> {
        let (pool, raw) = outline(bytes)?;
        let attribute = Attributes { pool: &pool, all: &raw.attributes }.find("Module").ok_or("it is no module")?;
        let mut reader = Reader::new(attribute);
        let name_and_flags =
            |reader: &mut Reader| Ok::<_, String>((pool.module_or_package(reader.u16()?)?, reader.u16()?));
        let ((name, _), _version) = (name_and_flags(&mut reader)?, reader.u16()?);
        let requires = reader.list(|reader| {
            let ((name, flags), _version) = (name_and_flags(reader)?, reader.u16()?);
            Ok((name, flags & TRANSITIVE != 0))
        })?;
        let exports = reader.list(|reader| {
            let ((package, _), friends) = (name_and_flags(reader)?, reader.list(Reader::u16)?);
            Ok(friends.is_empty().then_some(package))
        })?;
        Ok(ModuleInfo { name, requires, exports: exports.into_iter().flatten().collect() })
    }
}
