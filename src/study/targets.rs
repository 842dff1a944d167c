//! Finds the lines and methods that a manifest names as a program's targets.

use driver_gen::Target;
use indexmap::IndexSet;
use java_corpus::TargetName;

use crate::coverage::CoverageMap;
use crate::error::{Result, bad_input};
use crate::project::Pattern;
use crate::search::code_of;

/// A line of a source file, which is spelled `a/b/C.java`, or `/C.java` in the unnamed package.
pub type Line = (String, u32);

pub fn source_of(map: &CoverageMap, method: u32) -> Option<String> {
    let class = &map.methods()[method as usize].class;
    let package = class.name.rsplit_once('/').map_or("", |(package, _)| package);
    Some(format!("{package}/{}", class.source_file.as_ref()?))
}

/// The code that the drivers' tests are to cover.
pub struct Code<'a> {
    pub map: &'a CoverageMap,
    pub methods: &'a IndexSet<u32>,
}

impl Code<'_> {
    /// The methods that the names stand for. A line names none.
    pub fn methods_named(&self, names: &[TargetName]) -> Result<IndexSet<u32>> {
        let methods = names.iter().map(|name| self.methods_of(name)).collect::<Result<Vec<_>>>()?;
        Ok(methods.into_iter().flatten().collect())
    }

    /// Each line once. A method stands for all its lines that have code.
    pub fn lines_named(&self, names: &[TargetName]) -> Result<Vec<Line>> {
        let mut lines = IndexSet::new();
        for name in names {
            if let TargetName::Line { file, line } = name {
                lines.insert(self.line(file, *line)?);
            }
            for method in self.methods_of(name)? {
                let own = self.lines_of(method);
                if own.is_empty() {
                    return Err(bad_input!("the target `{name}` has no line numbers. Compile it with -g."));
                }
                lines.extend(own);
            }
        }
        Ok(lines.into_iter().collect())
    }

    fn lines_of(&self, method: u32) -> Vec<Line> {
        let Some(source) = source_of(self.map, method) else { return Vec::new() };
        code_of(self.map, method).lines.iter().map(|entry| (source.clone(), entry.1)).collect()
    }

    fn methods_of(&self, name: &TargetName) -> Result<Vec<u32>> {
        let TargetName::Method(text) = name else { return Ok(Vec::new()) };
        let Ok(pattern) = text.parse::<Pattern>();
        let is_match = |&key: &u32| {
            let watched = &self.map.methods()[key as usize];
            watched.counted && pattern.matches(&Target { class: watched.class.clone(), index: watched.index })
        };
        let methods: Vec<u32> = self.methods.iter().copied().filter(is_match).collect();
        match methods.is_empty() {
            true => Err(bad_input!("the target `{name}` is no method of the code that its drivers cover")),
            false => Ok(methods),
        }
    }

    /// The file may be given by its path from the manifest, or by any end of its path in its package.
    fn line(&self, file: &str, line: u32) -> Result<Line> {
        let typed = format!("/{}", file.replace('\\', "/"));
        let sources: IndexSet<String> = self.methods.iter().filter_map(|&method| source_of(self.map, method)).collect();
        let rooted = |source: &str| format!("/{}", source.trim_start_matches('/'));
        let whole = sources.iter().filter(|source| typed.ends_with(&rooted(source))).max_by_key(|source| source.len());
        let name = typed.rsplit('/').next().unwrap_or_default();
        let namesakes: Vec<&String> = sources.iter().filter(|source| source.ends_with(&format!("/{name}"))).collect();
        let source = match (whole, &namesakes[..]) {
            (Some(source), _) | (None, &[source]) => source.clone(),
            (None, []) => return Err(bad_input!("the target `{file}:{line}` is in no file that its drivers cover")),
            (None, _) => {
                return Err(bad_input!(
                    "the target `{file}:{line}` needs its package's folders: several files have that name"
                ));
            }
        };
        let target = (source, line);
        match self.methods.iter().any(|&method| self.lines_of(method).contains(&target)) {
            true => Ok(target),
            false => Err(bad_input!("the target `{file}:{line}` is on a line without code that its drivers cover")),
        }
    }
}
