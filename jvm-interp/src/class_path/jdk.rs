//! The JDK's own classes: a module image since Java 9, `rt.jar` before.

use std::path::{Path, PathBuf};

use jimage_rs::JImage;

use super::LoadError;
use super::jar::Jar;
use crate::names::dotted;

pub(super) enum Jdk {
    Image { path: PathBuf, image: JImage },
    Jars(Vec<Jar>),
}

impl Jdk {
    pub fn open(home: &Path) -> Result<Jdk, LoadError> {
        let path = home.join("lib/modules");
        if path.is_file() {
            let image = JImage::open(&path).map_err(|cause| LoadError::io(&path, cause))?;
            return Ok(Jdk::Image { path, image });
        }
        let lib = ["jre/lib", "lib"].map(|lib| home.join(lib)).into_iter().find(|lib| lib.join("rt.jar").is_file());
        let lib = lib.ok_or_else(|| LoadError::NoJdk { path: home.display().to_string() })?;
        let jars = ["rt.jar", "resources.jar", "charsets.jar", "jce.jar", "jsse.jar", "ext/localedata.jar"];
        let present = jars.into_iter().map(|jar| lib.join(jar)).filter(|jar| jar.is_file());
        present.map(|jar| Jar::open(&jar, 8)).collect::<Result<_, _>>().map(Jdk::Jars)
    }

    pub fn read(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>, LoadError> {
        match self {
            Jdk::Image { path, image } => read_image(image, name).map_err(|cause| LoadError::io(path, cause)),
            Jdk::Jars(jars) => jars.iter().find_map(|jar| jar.read(name, limit).transpose()).transpose(),
        }
    }
}

fn read_image(image: &JImage, name: &str) -> jimage_rs::error::Result<Option<Vec<u8>>> {
    let Some((package, _)) = name.rsplit_once('/') else { return Ok(None) };
    if let Some(bytes) = image.find_resource(&format!("/java.base/{name}"))? {
        return Ok(Some(bytes.into_owned()));
    }
    // The image lists each package's modules as pairs of words: flags, and the offset of the module's name.
    let modules = image.find_resource(&format!("/packages/{}", dotted(package)))?.unwrap_or_default();
    for pair in modules.chunks_exact(8) {
        let offset = u32::from_ne_bytes([pair[4], pair[5], pair[6], pair[7]]);
        if let Some(bytes) = image.find_resource(&format!("/{}/{name}", module_name(image, offset as usize)))? {
            return Ok(Some(bytes.into_owned()));
        }
    }
    Ok(None)
}

/// Reads from the string table, which follows the header, two tables of words and the locations.
fn module_name(image: &JImage, offset: usize) -> String {
    const HEADER_SIZE: usize = 28;
    let raw = image.raw();
    let bytes = raw.as_slice();
    let word = |at: usize| u32::from_ne_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]]) as usize;
    let (table_length, locations_size) = (word(16), word(20));
    let text = bytes.get(HEADER_SIZE + 8 * table_length + locations_size + offset..).unwrap_or_default();
    text.iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect()
}
