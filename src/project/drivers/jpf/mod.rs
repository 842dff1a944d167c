//! The `.jpf` files of Symbolic PathFinder.

mod carve;
mod entries;
mod preludes;
mod properties;
mod prune;
mod ranges;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexSet;

use crate::error::{Result, bad_input};
use crate::project::Request;
use crate::solve::{SolverKind, SolverOptions};
pub use entries::Entry;
pub use preludes::preludes;
use properties::Properties;
use ranges::Ranges;
pub use ranges::numbers_in;

#[derive(Clone, Debug)]
pub struct JpfFile {
    path: PathBuf,
    /// The class whose `main` starts a run, and the words that it gets.
    main: Option<String>,
    pub arguments: Vec<String>,
    source_path: Vec<PathBuf>,
    methods: Vec<MethodSpec>,
    classes: Vec<String>,
    pub ranges: Ranges,
    pub fields: SymbolicFields,
    /// Whether a `sym` object is built by the search, and not taken from `main`.
    is_lazy: bool,
}

/// The kinds of field that are inputs without an annotation.
#[derive(Clone, Copy, Debug, Default)]
pub struct SymbolicFields {
    pub instance: bool,
    pub statics: bool,
    /// Whether a field that holds an object can be an input at all.
    pub references: bool,
}

/// `pkg.Class.method(sym#con)`.
#[derive(Clone, Debug, PartialEq)]
struct MethodSpec {
    class: String,
    name: String,
    is_symbolic: Vec<bool>,
}

impl FromStr for MethodSpec {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<MethodSpec, String> {
        let parse = || {
            let (method, arguments) = text.strip_suffix(')')?.split_once('(')?;
            let (class, name) = method.rsplit_once('.')?;
            // Any other word means a concrete argument.
            let words = arguments.split('#').filter(|word| !word.is_empty());
            let is_symbolic = words.map(|word| word.eq_ignore_ascii_case("sym")).collect();
            Some(MethodSpec { class: class.into(), name: name.into(), is_symbolic })
        };
        parse().ok_or_else(|| format!("symbolic.method: `{text}` is not of the form pkg.Class.method(sym#con)"))
    }
}

/// Whether a target, as a path from `folder`, is meant as such a file. A package's name may end in .jpf, too.
pub fn is_jpf_file(target: &str, folder: &Path) -> bool {
    Path::new(target).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jpf"))
        && (folder.join(target).is_file() || target.matches('.').count() == 1 || target.contains('/'))
}

impl Request {
    /// Reads the `.jpf` files and `+key=value` overrides among the targets, and takes them out of those.
    ///
    /// Gives the solver that the files ask for, and warnings.
    pub fn read_jpf_files(&mut self) -> Result<(SolverOptions, Vec<String>)> {
        let targets = std::mem::take(&mut self.targets);
        let (mut paths, mut overrides) = (Vec::new(), Vec::new());
        for target in &targets {
            match target.strip_prefix('+').filter(|rest| rest.contains('=') || !Path::new(target).exists()) {
                Some(assignment) => overrides.push(assignment),
                None if is_jpf_file(target, Path::new("")) => paths.push(Path::new(target)),
                None => self.targets.push(target.clone()),
            }
        }
        if let (true, Some(first)) = (paths.is_empty(), overrides.first()) {
            return Err(bad_input!("+{first} overrides a key of a .jpf file, but no such file is among the targets"));
        }
        let (mut solvers, mut warnings, mut ignored) = (Vec::new(), IndexSet::new(), IndexSet::new());
        for path in paths {
            let mut reader = Reader {
                path,
                properties: Properties::read(path, &overrides, &self.encoding)?,
                warnings: &mut warnings,
            };
            let in_file = |cause: String| bad_input!("{}: {cause}", path.display());
            self.class_path.extend(reader.paths("classpath"));
            self.jpf_files.push(reader.file().map_err(in_file)?);
            solvers.push(reader.solver().map_err(in_file)?);
            ignored.extend(reader.properties.unused_keys().map(str::to_owned));
        }
        if solvers.iter().any(|solver| *solver != solvers[0]) {
            warnings.insert("the .jpf files ask for different solvers, and the first file's is used".to_owned());
        }
        if !ignored.is_empty() {
            warnings.insert(format!("these JPF keys are ignored: {}", Vec::from_iter(ignored).join(", ")));
        }
        Ok((solvers.into_iter().next().unwrap_or_default(), warnings.into_iter().collect()))
    }
}

struct Reader<'a> {
    path: &'a Path,
    properties: Properties,
    warnings: &'a mut IndexSet<String>,
}

impl Reader<'_> {
    fn file(&mut self) -> std::result::Result<JpfFile, String> {
        let words = self.properties.take("target.args").or(self.properties.take("target_args"));
        let is_lazy = self.flag("symbolic.lazy")?.unwrap_or(false);
        let file = JpfFile {
            fields: self.fields(is_lazy)?,
            is_lazy,
            path: self.path.to_owned(),
            main: self.properties.take("target"),
            arguments: words.iter().flat_map(|words| words.split(',')).map(|word| word.trim().to_owned()).collect(),
            source_path: self.paths("sourcepath"),
            methods: self
                .list("symbolic.method")
                .iter()
                .map(|text| text.parse())
                .collect::<std::result::Result<_, _>>()?,
            classes: self.list("symbolic.class"),
            ranges: Ranges::take(&mut self.properties)?,
        };
        match file.main.is_none() && file.methods.is_empty() && file.classes.is_empty() {
            true => Err("it has none of the keys target, symbolic.method and symbolic.class".to_owned()),
            false => Ok(file),
        }
    }

    fn fields(&mut self, is_lazy: bool) -> std::result::Result<SymbolicFields, String> {
        let mut fields = SymbolicFields { references: is_lazy, ..SymbolicFields::default() };
        for kind in self.list("symbolic.fields") {
            match &*kind.to_lowercase() {
                "instance" => fields.instance = true,
                "static" => fields.statics = true,
                _ => {
                    _ = self
                        .warnings
                        .insert(format!("symbolic.fields: `{kind}` is ignored, as it is neither instance nor static"))
                }
            }
        }
        Ok(fields)
    }

    fn list(&mut self, key: &str) -> Vec<String> {
        let text: String = self.properties.take(key).unwrap_or_default().split_whitespace().collect();
        text.split([',', ';']).filter(|item| !item.is_empty()).map(str::to_owned).collect()
    }

    /// JPF starts a relative path at the working folder, but files are mostly run from their own.
    fn paths(&mut self, key: &str) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for entry in self.properties.take_paths(key) {
            if let Some((name, _)) = entry.split_once("${").and_then(|(_, rest)| rest.split_once('}')) {
                self.warnings.insert(format!(
                    "${{{name}}} is unknown, so the paths that use it are left out. Pass +{name}=DIR, or --classpath."
                ));
                continue;
            }
            let entry = PathBuf::from(entry.replace('\\', std::path::MAIN_SEPARATOR_STR));
            let beside = self.path.parent().unwrap_or(Path::new("")).join(&entry);
            let exists =
                |path: &Path| if path.ends_with("*") { path.parent() } else { Some(path) }.is_some_and(Path::exists);
            paths.push(if exists(&beside) || !exists(&entry) { beside } else { entry });
        }
        paths
    }

    fn flag(&mut self, key: &str) -> std::result::Result<Option<bool>, String> {
        let parse = |text: String| match &*text.to_lowercase() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(format!("{key} must be true or false, not `{text}`")),
        };
        self.properties.take(key).map(parse).transpose()
    }

    fn walk_number<T>(&mut self, name: &str, least: T, most: T) -> std::result::Result<Option<T>, String>
    where
        T: FromStr + PartialOrd + std::fmt::Display,
    {
        let key = format!("symbolic.heuristic_walk.{name}");
        let parse = |text: String| {
            let number = text.parse().ok().filter(|number| least <= *number && *number <= most);
            number.ok_or_else(|| format!("{key} must be a number from {least} to {most}, not `{text}`"))
        };
        self.properties.take(&key).map(parse).transpose()
    }

    fn solver(&mut self) -> std::result::Result<SolverOptions, String> {
        let usual = SolverOptions::default();
        let procedure = self.properties.take("symbolic.dp").map(|name| name.to_lowercase());
        if let Some(other) = procedure.as_ref().filter(|&name| name != "coral") {
            self.warnings.insert(format!("symbolic.dp={other} is ignored: polywalk has its own solvers (--solver)"));
        }
        let kind = match (self.flag("symbolic.heuristic_walk")?, self.flag("symbolic.concolic")?, procedure.as_deref())
        {
            (Some(true), ..) => SolverKind::Walk2014,
            (_, Some(true), _) => SolverKind::Mixed,
            (.., Some("coral")) => SolverKind::Coral,
            _ => usual.kind,
        };
        Ok(SolverOptions {
            kind,
            iterations: self.walk_number("iterations", 1, 1_000_000)?.unwrap_or(usual.iterations),
            neighbours: self.walk_number("neighbors", 1, 10_000)?.unwrap_or(usual.neighbours),
            tabu_per_variable: self.walk_number("tabu_multiplier", 0.0, 1e6)?.unwrap_or(usual.tabu_per_variable),
            least_tabu: self.walk_number("tabu_min", 0, 1_000_000)?.unwrap_or(usual.least_tabu),
            bisection: self.flag("symbolic.heuristic_walk.bisect")?.unwrap_or(usual.bisection),
            ..usual
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<(Request, SolverOptions, Vec<String>)> {
        let file = tempfile::Builder::new().suffix(".jpf").tempfile().unwrap();
        std::fs::write(&file, format!("target=Main\n{text}")).unwrap();
        let mut request = Request { targets: vec![file.path().display().to_string(); 2], ..Request::default() };
        request.read_jpf_files().map(|(solver, warnings)| (request, solver, warnings))
    }

    #[test]
    fn methods_are_read_despite_stray_spaces_and_a_closing_semicolon() {
        let (request, ..) = read("symbolic.method = a.B$C.f( sym # CON ), a.B.g();").unwrap();
        let spec =
            |class: &str, name: &str, is_symbolic| MethodSpec { class: class.into(), name: name.into(), is_symbolic };
        assert_eq!(request.jpf_files[0].methods, [spec("a.B$C", "f", vec![true, false]), spec("a.B", "g", vec![])]);
    }

    #[test]
    fn any_word_but_sym_is_concrete_and_a_trailing_mark_is_no_argument() {
        let (request, ..) = read("symbolic.method=A.f(conc#sym#concrete#),A.g(sym#)").unwrap();
        let kinds: Vec<&[bool]> = request.jpf_files[0].methods.iter().map(|spec| &spec.is_symbolic[..]).collect();
        assert_eq!(kinds, [&[false, true, false][..], &[true]]);
    }

    #[test]
    fn nil_is_no_value() {
        let (request, solver, warnings) =
            read("symbolic.method=nil\nsymbolic.dp=NIL\nsymbolic.min_int=null\nclasspath=nil\nlistener=nil").unwrap();
        assert!(request.jpf_files[0].methods.is_empty() && request.class_path.is_empty());
        assert_eq!((solver, warnings), (SolverOptions::default(), Vec::new()));
    }

    #[test]
    fn the_solver_keys_choose_a_solver() {
        let solver = |text: &str| read(text).unwrap().1;
        assert_eq!(solver("symbolic.dp=choco"), SolverOptions::default());
        assert_eq!(solver("symbolic.dp=CORAL").kind, SolverKind::Coral);
        assert_eq!(solver("symbolic.dp=coral\nsymbolic.concolic=true").kind, SolverKind::Mixed);
        let keys = ["=true", ".iterations=7", ".neighbors=2", ".tabu_multiplier=1.5", ".tabu_min=4", ".bisect=false"];
        let walk = solver(&keys.map(|key| format!("symbolic.heuristic_walk{key}\n")).concat());
        assert_eq!((walk.kind, walk.iterations, walk.neighbours, walk.bisection), (SolverKind::Walk2014, 7, 2, false));
        assert_eq!([2, 5].map(|variables| walk.tabu_steps(variables)), [4, 8]);
    }

    #[test]
    fn ignored_keys_are_named_once() {
        let (.., warnings) = read("listener=a\nsearch.class=c\nlistener+=b\nlib=x\nsourcepath=${lib}").unwrap();
        assert_eq!(warnings, ["these JPF keys are ignored: listener, search.class"]);
    }

    #[test]
    fn a_bad_value_is_named_with_its_key() {
        let error = |text: &str| read(text).unwrap_err().to_string();
        assert!(error("symbolic.min_int=ten").ends_with("symbolic.min_int: `ten` is not a number"));
        assert!(error("symbolic.minint=5\nsymbolic.max_int_x=2").contains("for x, the range `5 .. 2` is empty"));
        assert!(error("symbolic.method=A.f").contains("`A.f` is not of the form"));
        assert!(error("symbolic.concolic=maybe").ends_with("must be true or false, not `maybe`"));
    }
}
