//! The attributes in a jar's `META-INF/MANIFEST.MF`.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub(super) struct Manifest {
    /// By section and lower-case key. The main section has the empty name.
    flags: FxHashMap<(String, String), bool>,
}

impl Manifest {
    /// Keeps only the attributes that are `true` or `false`.
    pub fn parse(text: &str) -> Manifest {
        // A line that starts with a space continues the one before.
        let unfolded = text.replace("\r\n", "\n").replace('\r', "\n").replace("\n ", "");
        let (mut manifest, mut section) = (Manifest::default(), "");
        let main_lines = unfolded.lines().take_while(|line| !line.is_empty()).count();
        for (number, line) in unfolded.lines().enumerate() {
            let Some((key, value)) = line.split_once(':') else { continue };
            let (key, value) = (key.to_ascii_lowercase(), value.trim());
            if key == "name" && number > main_lines {
                section = value;
            } else if let Ok(flag) = value.to_ascii_lowercase().parse() {
                manifest.flags.insert((section.to_owned(), key), flag);
            }
        }
        manifest
    }

    fn flag(&self, section: &str, key: &str) -> Option<bool> {
        self.flags.get(&(section.to_owned(), key.to_owned())).copied()
    }

    pub fn is_multi_release(&self) -> bool {
        self.flag("", "multi-release") == Some(true)
    }

    /// A package's own section overrides the main one.
    pub fn seals(&self, package: &str) -> bool {
        !package.is_empty() && self.flag(&format!("{package}/"), "sealed").or(self.flag("", "sealed")) == Some(true)
    }
}

#[cfg(test)]
mod tests {
    use super::Manifest;

    #[test]
    fn a_package_is_sealed_by_its_own_section_or_else_by_the_main_one() {
        let sections = "\r\n\r\nName: a/op\r\n en/\r\nSealed: false\r\n\r\nName: a/shut/\r\nsealed: TRUE\r\n";
        let sealed = |main: &str| {
            let manifest = Manifest::parse(&format!("{main}{sections}"));
            ["a/open", "a/shut", "a/shut/below", ""].map(|package| manifest.seals(package))
        };
        assert_eq!(sealed("Sealed: true"), [false, true, true, false]);
        assert_eq!(sealed("Manifest-Version: 1.0"), [false, true, false, false]);
    }
}
