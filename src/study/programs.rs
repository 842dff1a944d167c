//! The programs of a study, compiled and ready, and how their coverage is counted.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use java_corpus::{Manifest, Metric, Program};

use super::results::ProgramFacts;
use crate::coverage::CoverageMap;
use crate::error::{Error, Result, bad_input};
use crate::host::{Compiled, Encoding, Jars, Jdk, compile, read_text, temporary_folder, write_scratch_file};
use crate::project::{Prepared, Project, Request, hash_of_classes};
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
            weight: 1,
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
    /// The lines marked as targets, each with its source file as `a/b/C.java`.
    pub targets: Vec<(String, u32)>,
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
}

impl CompiledPrograms {
    pub fn prepare(programs: &Programs, jdk: &Jdk, jars: &Jars, encoding: &Encoding) -> Result<CompiledPrograms> {
        let scratch = temporary_folder()?;
        let files = programs.all.iter().map(|program| files_of(program, &programs.home, jars, scratch.path()));
        let files: Vec<Files> = files.collect::<Result<_>>()?;
        // One javac for all saves a second for each program. It fails if two have a class of one name.
        let all_sources: IndexSet<&PathBuf> = files.iter().flat_map(|files| &files.sources).collect();
        let all_sources: Vec<PathBuf> = all_sources.into_iter().cloned().collect();
        let is_alike = files.iter().all(|other| other.class_path == files[0].class_path);
        let together =
            (is_alike && !all_sources.is_empty()).then(|| compile(jdk, &all_sources, &files[0].class_path, encoding));
        let mut compiled: Vec<Compiled> = together.into_iter().flatten().collect();
        let is_one_build = !compiled.is_empty() || (is_alike && all_sources.is_empty());

        let mut ready = Vec::new();
        for &index in &programs.chosen {
            let (program, Files { sources, class_path }) = (&programs.all[index], &files[index]);
            let in_program = |error| match error {
                Error::Input(message) => bad_input!("in program `{}`: {message}", program.name),
                fault => fault,
            };
            if !is_one_build && !sources.is_empty() {
                compiled.push(compile(jdk, sources, class_path, encoding).map_err(in_program)?);
            }
            let build = compiled.last().filter(|_| !sources.is_empty());
            let class_path = build.map(Compiled::classes).into_iter().chain(class_path.clone()).collect();
            let given = if is_one_build { &all_sources } else { sources };
            let targets =
                build.map(|build| targets_in(sources, given, build, encoding)).transpose()?.unwrap_or_default();
            ready.push(CompiledProgram::new(program, jdk, class_path, targets).map_err(in_program)?);
        }
        Ok(CompiledPrograms { programs: ready, is_one_build, builds: compiled })
    }

    pub fn warnings(&self) -> impl Iterator<Item = &String> {
        self.builds.iter().flat_map(|build| &build.warnings)
    }
}

fn files_of(program: &Program, home: &Home, jars: &Jars, scratch: &Path) -> Result<Files> {
    let under = |folder: &Path, paths: &[String]| paths.iter().map(|path| folder.join(path)).collect();
    Ok(match home {
        Home::Library(coordinates) => Files { sources: Vec::new(), class_path: vec![jars.get(coordinates)?] },
        Home::Folder(folder) => {
            Files { sources: under(folder, &program.sources), class_path: under(folder, &program.classpath) }
        }
        Home::Embedded => {
            for source in &program.sources {
                write_scratch_file(&scratch.join(source), java_corpus::source(source).expect("it is embedded"))?;
            }
            Files { sources: under(scratch, &program.sources), class_path: Vec::new() }
        }
    })
}

/// The targets in `sources`, which are among those that `build` was `given`.
fn targets_in(
    sources: &[PathBuf],
    given: &[PathBuf],
    build: &Compiled,
    encoding: &Encoding,
) -> Result<Vec<(String, u32)>> {
    let mut targets = Vec::new();
    for (source, (package, file)) in given.iter().zip(&build.sources).filter(|(source, _)| sources.contains(source)) {
        let text = encoding.read(source)?.text;
        targets.extend(java_corpus::target_lines(&text).into_iter().map(|line| (format!("{package}/{file}"), line)));
    }
    Ok(targets)
}

impl CompiledProgram {
    fn new(
        program: &Program,
        jdk: &Jdk,
        class_path: Vec<PathBuf>,
        targets: Vec<(String, u32)>,
    ) -> Result<CompiledProgram> {
        if program.metric == Metric::Targets && targets.is_empty() {
            return Err(bad_input!("it is scored by targets, but no line of its sources ends in `// target`"));
        }
        let request = Request { targets: program.drivers.clone(), class_path, ..Request::default() };
        let project = Prepared::without_build_tool(jdk, &request)?.open(jdk, &request)?;
        let map = Arc::new(project.coverage_map());
        let mut methods = IndexSet::new();
        for target_class in &project.target_classes {
            let code = CodeUnderTest::new(&map, &target_class.scope, &target_class.members, &target_class.covered);
            let entries: Vec<u32> = target_class.targets.iter().flat_map(|target| code.entries_of(target)).collect();
            // A library's classes hold much else than the function under study.
            let reachable = program.sources.is_empty().then(|| code.reachable(&entries, |_| true));
            methods.extend(code.methods().filter(|key| reachable.as_ref().is_none_or(|keys| keys.contains(key))));
        }
        let seed = stable_hash(0, &format!("{:?}{:?}{targets:?}", program.drivers, program.metric));
        let checksum = hash_of_classes(seed, &project.class_path, project.watched_classes())?;
        let facts = ProgramFacts {
            name: program.name.clone(),
            metric: program.metric,
            weight: program.weight,
            unreachable: program.unreachable.len() as u32,
            checksum: format!("{checksum:016x}"),
        };
        let map = Arc::into_inner(map).expect("the goals are gone");
        Ok(CompiledProgram { facts, project, map, methods: methods.into_iter().collect(), targets })
    }
}
