//! Turns the bytes of the user's files into text.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::read_bytes;
use crate::error::{Error, Result, bad_input};

/// A character encoding. A file that starts with a byte order mark is in the encoding of that mark instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// As the user spelled it.
    name: String,
    decoder: &'static encoding_rs::Encoding,
}

impl Default for Encoding {
    fn default() -> Encoding {
        Encoding { name: "UTF-8".to_owned(), decoder: encoding_rs::UTF_8 }
    }
}

impl FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> std::result::Result<Encoding, String> {
        let decoder = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
            format!("there is no encoding `{name}`: use a name such as UTF-8, ISO-8859-1, windows-1251 or Shift_JIS")
        })?;
        Ok(Encoding { name: name.trim().to_owned(), decoder })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

pub struct Decoded {
    /// It has U+FFFD in place of bytes that are not valid.
    pub text: String,
    pub is_valid: bool,
}

impl Decoded {
    /// The number of the first line of `text` that had invalid bytes. `text` is the whole, or it with parts left blank.
    pub fn first_invalid_line(&self, text: &str) -> Option<usize> {
        let before = text.split_once(char::REPLACEMENT_CHARACTER).filter(|_| !self.is_valid)?.0;
        Some(1 + before.replace("\r\n", "\n").matches(['\r', '\n']).count())
    }
}

impl Encoding {
    pub fn decode(&self, bytes: &[u8]) -> Decoded {
        let (text, _, has_errors) = self.decoder.decode(bytes);
        Decoded { text: text.into_owned(), is_valid: !has_errors }
    }

    pub fn read(&self, path: &Path) -> Result<Decoded> {
        Ok(self.decode(&read_bytes(path)?))
    }

    /// Reads a file of settings, such as TOML or Java properties. Only its comment lines may have invalid bytes.
    pub fn read_settings(&self, path: &Path, remedy: &str) -> Result<String> {
        let decoded = self.read(path)?;
        let settings =
            decoded.text.lines().map(|line| if line.trim_start().starts_with(['#', '!']) { "" } else { line });
        match decoded.first_invalid_line(&settings.collect::<Vec<_>>().join("\n")) {
            Some(line) => Err(self.invalid_bytes(path, line, remedy)),
            None => Ok(decoded.text),
        }
    }

    pub fn invalid_bytes(&self, path: &Path, line: usize, remedy: &str) -> Error {
        bad_input!("{}:{line} has bytes that are not valid {self}. {remedy}", path.display())
    }

    /// What javac is told, which is an encoding that also reads plain ASCII.
    pub(super) fn for_javac(&self) -> Encoding {
        if self.decoder.output_encoding() == self.decoder { self.clone() } else { Encoding::default() }
    }

    /// Whether javac can read these bytes as they are. It takes no byte order mark, and no invalid byte anywhere.
    pub(super) fn suits_javac(&self, bytes: &[u8]) -> bool {
        self.for_javac() == *self && encoding_rs::Encoding::for_bom(bytes).is_none() && self.decode(bytes).is_valid
    }
}

/// What to do about a source file that is not in the encoding in use.
pub const NAME_THE_ENCODING: &str = "Name the file's encoding with --encoding, as in --encoding windows-1252.";

/// Reads one of polywalk's own formats, which are all UTF-8.
pub fn read_text(path: &Path) -> Result<String> {
    Encoding::default().read_settings(path, "Save the file as UTF-8.")
}

/// For a file that is only searched for words in ASCII, and that needn't be there.
pub fn text_or_nothing(path: &Path) -> String {
    Encoding::default().read(path).map(|read| read.text).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_overrides_the_named_encoding_and_nothing_else_does() {
        let cyrillic: Encoding = "Cp1251".parse().unwrap();
        for bytes in [&b"\xef\xbb\xbf\xd0\xb9"[..], b"\xe9", b"\xff\xfe\x39\x04", b"\xfe\xff\x04\x39"] {
            assert_eq!(cyrillic.decode(bytes).text, "й");
        }
        let decoded = Encoding::default().decode(b"a\r\nb\rc\n\xe9");
        assert_eq!(decoded.first_invalid_line(&decoded.text), Some(4));
        let decoded = Encoding::default().decode("\u{fffd}".as_bytes());
        assert_eq!(decoded.first_invalid_line(&decoded.text), None);
    }
}
