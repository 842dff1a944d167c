//! The programs of a study, compiled and ready, and how their coverage is counted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use java_corpus::{Manifest, Metric, Program};

use super::results::ProgramFacts;
use super::targets::{Code, Line};
use crate::coverage::CoverageMap;
use crate::error::{Error, Result, bad_input};
use crate::host::{Compiled, Encoding, Jars, Jdk, read_text, temporary_folder, write_scratch_file};
use crate::project::{
    Part, Prepared, Project, Request, TargetClass, compile_with_what_is_missing, describe_driver, hash_of_classes,
    is_jpf_file,
};
use crate::search::{CodeUnderTest, stable_hash};

const COMMONS_MATH: &str = "org.apache.commons:commons-math3:3.6.1";
/// Those of its package `special` that have branches of their own.
const SPECIAL_FUNCTIONS: [&str; 14] = [
    "BesselJ#rjBesl",
    "BesselJ#value",
    "Beta#logBeta",
    "Beta#regularizedBeta",
    "Erf#erf",
    "Erf#erfc",
    "Erf#erfInv",
    "Gamma#digamma",
    "Gamma#gamma",
    "Gamma#invGamma1pm1",
    "Gamma#logGamma",
    "Gamma#regularizedGammaP",
    "Gamma#regularizedGammaQ",
    "Gamma#trigamma",
];

enum Home {
    Embedded,
    /// The manifest's folder.
    Folder(PathBuf),
    /// A jar, by its Maven coordinates.
    Library(&'static str),
}

pub struct Programs {
    home: Home,
    all: Vec<Program>,
    /// Indexes of those to run. All are compiled, since a test suite may need them.
    chosen: Vec<usize>,
}

impl Programs {
    fn new(home: Home, all: Vec<Program>) -> Programs {
        Programs { home, chosen: (0..all.len()).collect(), all }
    }

    pub fn corpus() -> Programs {
        Programs::new(Home::Embedded, java_corpus::manifest().programs)
    }

    pub fn special_functions() -> Programs {
        let program = |function: &str| Program {
            name: function.replace('#', "-"),
            sources: Vec::new(),
            classpath: Vec::new(),
            drivers: vec![format!("org.apache.commons.math3.special.{function}")],
            metric: Metric::Branches,
            targets: Vec::new(),
            weight: 1,
            sequences: false,
            unreachable: Vec::new(),
        };
        Programs::new(Home::Library(COMMONS_MATH), SPECIAL_FUNCTIONS.map(program).into())
    }

    pub fn of_manifest(path: &Path) -> Result<Programs> {
        let text = read_text(path)?;
        let manifest = Manifest::parse(&text).map_err(|cause| bad_input!("in {}: {cause}", path.display()))?;
        if manifest.programs.is_empty() {
            return Err(bad_input!("{} lists no program", path.display()));
        }
        Ok(Programs::new(Home::Folder(path.parent().unwrap_or(path).to_owned()), manifest.programs))
    }

    pub fn without_sequences(mut self) -> Programs {
        self.chosen.retain(|&index| !self.all[index].sequences);
        self
    }

    pub fn with_metric(mut self, metric: Metric) -> Programs {
        self.chosen.retain(|&index| self.all[index].metric == metric);
        self
    }

    /// No name leaves the choice as it is.
    pub fn named(mut self, names: &[String]) -> Result<Programs> {
        let find = |name: &String| {
            self.all.iter().position(|program| program.name == *name).ok_or_else(|| {
                let known: Vec<&str> = self.all.iter().map(|program| program.name.as_str()).collect();
                bad_input!("there is no program `{name}`: choose from {}", known.join(", "))
            })
        };
        if !names.is_empty() {
            self.chosen = names.iter().map(find).collect::<Result<IndexSet<usize>>>()?.into_iter().collect();
        }
        Ok(self)
    }
}

/// A program that is ready for its runs.
pub struct CompiledProgram {
    pub facts: ProgramFacts,
    pub project: Project,
    pub map: CoverageMap,
    /// The methods whose code counts.
    pub methods: Vec<u32>,
    pub targets: Vec<Line>,
    warnings: Vec<String>,
}

pub struct CompiledPrograms {
    pub programs: Vec<CompiledProgram>,
    /// Whether they all have one class path.
    pub is_one_build: bool,
    /// Their classes last as long as these do.
    builds: Vec<Compiled>,
}

/// A program's files.
struct Files {
    sources: Vec<PathBuf>,
    class_path: Vec<PathBuf>,
    /// Its drivers, with the path of each `.jpf` file from the working folder.
    drivers: Vec<String>,
    has_jpf_file: bool,
}

impl CompiledPrograms {
    pub fn prepare(programs: &Programs, jdk: &Jdk, jars: &Jars, encoding: &Encoding) -> Result<CompiledPrograms> {
        let scratch = temporary_folder()?;
        let files = programs.all.iter().map(|program| files_of(program, &programs.home, jars, scratch.path()));
        let files: Vec<Files> = files.collect::<Result<_>>()?;
        // One javac for all saves a second for each program. It fails if two have a class of one name.
        let all_sources: IndexSet<&PathBuf> = files.iter().flat_map(|files| &files.sources).collect();
        let all_sources: Vec<PathBuf> = all_sources.into_iter().cloned().collect();
        // A .jpf file can add classes of its own.
        let is_alike = files.iter().all(|other| other.class_path == files[0].class_path && !other.has_jpf_file)
            || files.len() == 1;
        let compile =
            |sources: &[PathBuf], class_path| compile_with_what_is_missing(jdk, sources.to_vec(), class_path, encoding);
        let together = (is_alike && !all_sources.is_empty()).then(|| compile(&all_sources, &files[0].class_path));
        let mut compiled: Vec<Compiled> = together.into_iter().flatten().collect();
        let is_one_build = !compiled.is_empty() || (is_alike && all_sources.is_empty());

        let mut ready = Vec::new();
        for &index in &programs.chosen {
            let (program, Files { sources, class_path, drivers, .. }) = (&programs.all[index], &files[index]);
            let in_program = |error| match error {
                Error::Input(message) => bad_input!("in program `{}`: {message}", program.name),
                fault => fault,
            };
            if !is_one_build && !sources.is_empty() {
                compiled.push(compile(sources, class_path).map_err(in_program)?);
            }
            let build = compiled.last().filter(|_| !sources.is_empty());
            let class_path = build.map(Compiled::classes).into_iter().chain(class_path.clone()).collect();
            let given = if is_one_build { &all_sources } else { sources };
            let targets =
                build.map(|build| targets_in(sources, given, build, encoding)).transpose()?.unwrap_or_default();
            let request =
                Request { targets: drivers.clone(), class_path, encoding: encoding.clone(), ..Request::default() };
            ready.push(CompiledProgram::new(program, jdk, request, targets).map_err(in_program)?);
        }
        Ok(CompiledPrograms { programs: ready, is_one_build, builds: compiled })
    }

    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        let of_programs = self.programs.iter().flat_map(|program| &program.warnings);
        self.builds.iter().flat_map(|build| &build.warnings).chain(of_programs)
    }
}

fn files_of(program: &Program, home: &Home, jars: &Jars, scratch: &Path) -> Result<Files> {
    let under = |folder: &Path, paths: &[String]| paths.iter().map(|path| folder.join(path)).collect();
    let (mut drivers, mut has_jpf_file) = (program.drivers.clone(), false);
    let (sources, class_path) = match home {
        Home::Library(coordinates) => (Vec::new(), vec![jars.get(coordinates)?]),
        Home::Folder(folder) => {
            for driver in drivers.iter_mut().filter(|driver| is_jpf_file(driver, folder)) {
                (*driver, has_jpf_file) = (folder.join(&driver).to_string_lossy().into_owned(), true);
            }
            (under(folder, &program.sources), under(folder, &program.classpath))
        }
        Home::Embedded => {
            for source in &program.sources {
                write_scratch_file(&scratch.join(source), java_corpus::source(source).expect("it is embedded"))?;
            }
            (under(scratch, &program.sources), Vec::new())
        }
    };
    Ok(Files { sources, class_path, drivers, has_jpf_file })
}

/// The lines marked as targets in `sources`, which are among those that `build` was `given`.
fn targets_in(sources: &[PathBuf], given: &[PathBuf], build: &Compiled, encoding: &Encoding) -> Result<Vec<Line>> {
    let mut targets = Vec::new();
    for (source, (package, file)) in given.iter().zip(&build.sources).filter(|(source, _)| sources.contains(source)) {
        let text = encoding.read(source)?.text;
        targets.extend(java_corpus::target_lines(&text).into_iter().map(|line| (format!("{package}/{file}"), line)));
    }
    Ok(targets)
}

/// The methods whose code counts, unless the manifest names some.
fn covered_methods(project: &Project, map: &Arc<CoverageMap>, only_reachable: bool) -> IndexSet<u32> {
    let mut methods = IndexSet::new();
    for target_class in &project.target_classes {
        let code = CodeUnderTest::new(map, &target_class.scope, &target_class.members, &target_class.covered);
        let entries: Vec<u32> = target_class.targets.iter().flat_map(|target| code.entries_of(target)).collect();
        let reachable = only_reachable.then(|| code.reachable(&entries, |_| true));
        methods.extend(code.methods().filter(|key| reachable.as_ref().is_none_or(|keys| keys.contains(key))));
    }
    methods
}

/// What the `.jpf` files and the named targets add to a program's checksum. Without them, it is empty.
fn settings(program: &Program, project: &Project, has_jpf_file: bool) -> String {
    let of_target_class = |target_class: &TargetClass| -> String {
        target_class.targets.iter().map(|target| target.label() + &describe_driver(target_class, target)).collect()
    };
    let drivers = project.target_classes.iter().filter(|_| has_jpf_file).map(of_target_class);
    drivers.chain(program.targets.iter().map(ToString::to_string)).collect()
}

impl CompiledProgram {
    /// `marked` are the lines of its sources that end in `// target`.
    fn new(program: &Program, jdk: &Jdk, mut request: Request, marked: Vec<Line>) -> Result<CompiledProgram> {
        if program.metric == Metric::Targets && marked.is_empty() && program.targets.is_empty() {
            return Err(bad_input!(
                "it is scored by targets, but has no key `targets`, and no line of its sources ends in `// target`"
            ));
        }
        // Each column has its own solver, so that of a .jpf file doesn't count.
        let (_, warnings) = request.read_jpf_files()?;
        let has_jpf_file = !request.jpf_files.is_empty();
        let project = Prepared::new(jdk, &Part::without_build(&request), &|_| {})?.open(jdk)?;
        let warnings = warnings.iter().chain(&project.warnings);
        let warnings = warnings.map(|warning| format!("in program `{}`: {warning}", program.name)).collect();
        let map = Arc::new(project.coverage_map());
        // A library's classes hold much else than the function under study, and a .jpf file's hold its `main`.
        let mut methods = covered_methods(&project, &map, program.sources.is_empty() || has_jpf_file);
        let code = Code { map: &map, methods: &methods };
        let mut targets = marked;
        match program.metric {
            _ if program.targets.is_empty() => {}
            Metric::Targets => targets = code.lines_named(&program.targets)?,
            Metric::Branches => methods = code.methods_named(&program.targets)?,
        }
        let settings = settings(program, &project, has_jpf_file);
        let seed = stable_hash(0, &format!("{:?}{:?}{targets:?}{settings}", program.drivers, program.metric));
        let checksum = hash_of_classes(seed, &project.class_path, project.watched_classes())?;
        let facts = ProgramFacts {
            name: program.name.clone(),
            metric: program.metric,
            weight: program.weight,
            unreachable: program.unreachable.len() as u32,
            checksum: format!("{checksum:016x}"),
        };
        let map = Arc::into_inner(map).expect("the goals are gone");
        Ok(CompiledProgram { facts, project, map, methods: methods.into_iter().collect(), targets, warnings })
    }
}
