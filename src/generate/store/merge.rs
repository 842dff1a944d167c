//! A three-way merge: of the source that polywalk wrote last, the file as the user has it, and the new source.

use std::collections::BTreeSet;

use super::outline::{Digests, Import, Outline, Part};

pub struct Merge<'a> {
    /// Of what polywalk wrote last.
    pub base: &'a Digests,
    pub file: &'a Outline<'a>,
    pub new: &'a Outline<'a>,
    pub tests: BTreeSet<&'a str>,
}

impl<'a> Merge<'a> {
    /// The file's next text, or what in it conflicts with the new source.
    pub fn text(&self) -> Result<String, String> {
        let mut parts = Vec::new();
        for part in &self.file.parts {
            parts.extend(self.successor(part)?);
        }
        self.insert_new_parts(&mut parts);
        let parts: String = parts.iter().map(|part| part.text).collect();
        Ok(format!("{}{}{parts}", self.file.package, self.imports()?))
    }

    fn is_users(&self, part: &Part) -> bool {
        self.base.get(part.name) != Some(&part.digest)
    }

    fn users_parts(&self) -> impl Iterator<Item = &Part<'a>> {
        self.file.parts.iter().filter(|part| self.is_users(part))
    }

    /// What takes the place of one of the file's parts. It keeps its layout unless it has to change.
    fn successor(&self, part: &'a Part<'a>) -> Result<Option<&'a Part<'a>>, String> {
        let new = self.new.parts.iter().find(|new| new.name == part.name);
        let is_needed = || self.users_parts().any(|users| users.mentions(part.name));
        match new {
            None => Ok((self.is_users(part) || is_needed()).then_some(part)),
            Some(new) if new.digest == part.digest || self.base.get(new.name) == Some(&new.digest) => Ok(Some(part)),
            Some(_) if self.tests.contains(part.name) && self.is_users(part) => Ok(Some(part)),
            Some(_) if self.is_users(part) => Err(format!("you have edited `{}`, which has to change", part.name)),
            Some(_) if !self.tests.contains(part.name) && is_needed() => {
                Err(format!("your code uses `{}`, which has to change", part.name))
            }
            Some(new) => Ok(Some(new)),
        }
    }

    /// Each goes after the one that it follows in the new source.
    fn insert_new_parts(&self, parts: &mut Vec<&'a Part<'a>>) {
        let mut next = 0;
        for new in &self.new.parts {
            let known = parts.iter().position(|part| part.name == new.name);
            if known.is_none() {
                parts.insert(next, new);
            }
            next = known.unwrap_or(next) + 1;
        }
    }

    fn imports(&self) -> Result<String, String> {
        let covers = |wide: &Import, import: &Import| {
            wide.path == import.path || (wide.is_class == import.is_class && wide.split() == (import.split().0, "*"))
        };
        let is_used = |import: &&Import| {
            let name = import.split().1;
            self.new.imports.iter().any(|new| covers(import, new))
                || self.users_parts().any(|part| name == "*" || part.text.contains(name))
        };
        let kept: Vec<&Import> = self.file.imports.iter().filter(is_used).collect();
        let lacking = self.new.imports.iter().filter(|new| !kept.iter().any(|import| covers(import, new)));
        let added: Vec<&Import> = lacking.collect();
        if let Some(clash) = kept.iter().find(|import| added.iter().any(|new| new.split().1 == import.split().1)) {
            return Err(format!("your code imports {}, and the new tests need another of that name", clash.path));
        }
        if added.is_empty() && kept.len() == self.file.imports.len() {
            return Ok(self.file.import_block.to_owned());
        }
        let all = Vec::from_iter(kept.into_iter().chain(added).collect::<BTreeSet<&Import>>());
        let lines = |group: &[&Import]| group.iter().map(|import| import.text).collect::<Vec<&str>>().join("\n");
        let block = all.chunk_by(|a, b| a.is_class == b.is_class).map(lines).collect::<Vec<String>>().join("\n\n");
        Ok(if self.file.package.is_empty() { block } else { format!("\n\n{block}") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BASE: &str = "import a.A;\nclass T { void t1() { A.f(1); } void t2() { help(); } void help() { } }";

    fn merged(file: &str, new: &str) -> Result<String, String> {
        let [base, file, new] = [BASE, file, new].map(|source| Outline::of(source).unwrap());
        Merge { base: &base.digests(), file: &file, new: &new, tests: BTreeSet::from(["t1", "t2", "t3"]) }.text()
    }

    #[test]
    fn what_the_user_wrote_stays_and_the_rest_follows_the_new_source() {
        let file = "import a.A;\nclass T { void t1() { A.f(7); } int mine; void t2() { help(); } void help() { } }";
        let new = "import b.B;\nclass T { void t1() { B.f(2); } void t3() { B.g(); } }";
        let expected = "import a.A;\nimport b.B;\nclass T { void t1() { A.f(7); } void t3() { B.g(); } int mine; }";
        assert_eq!(merged(file, new).unwrap(), expected);
    }

    #[test]
    fn an_unchanged_part_keeps_its_layout() {
        let file = BASE.replace("a.A", "a.*").replace(" { ", "\n{\n\t");
        assert_eq!(merged(&file, BASE).unwrap(), file);
        let rewritten = file.replace("\n\tvoid t1()\n{\n\tA.f(1)", " void t1() { A.f(2)");
        assert_eq!(merged(&file, &BASE.replace("f(1)", "f(2)")).unwrap(), rewritten);
    }

    #[test]
    fn a_helper_stays_while_the_users_code_calls_it() {
        let file = BASE.replace("help(); }", "help(); help(); }");
        assert!(merged(&file, "class T { }").unwrap().ends_with("help(); help(); } void help() { } }"));
        assert!(merged(&file, &BASE.replace("help() { }", "help() { g(); }")).unwrap_err().contains("uses `help`"));
    }

    #[test]
    fn changes_on_both_sides_conflict_outside_a_test() {
        let with_head = |head| BASE.replace("class T", head);
        assert_eq!(merged(&with_head("final class T"), BASE).unwrap(), with_head("final class T"));
        assert!(merged(&with_head("final class T"), &with_head("@S class T")).unwrap_err().contains("class head"));
        assert!(merged(&BASE.replace("f(1)", "f(2)"), &BASE.replace("a.A", "b.A")).unwrap_err().contains("a.A"));
    }
}
