//! polywalk's own versions of the classes that other tools' drivers use.

use std::fs;
use std::path::{Path, PathBuf};

use driver_gen::{INPUTS_CLASS, Target};
use jvm_interp::ClassPath;

use crate::error::Result;
use crate::host::{Compiled, Encoding, Jdk, compile, read_bytes, temporary_folder, write_scratch_file};
use crate::project::reach::mentions;

const HEADER: &str = "// Written by polywalk, for the tests that it generated.\n";

/// A class's internal name, and its source.
type Source = (&'static str, &'static str);

macro_rules! sources {
    ($($class:literal),*) => { &[$(($class, include_str!(concat!("java/", $class, ".java")))),*] };
}

const INPUTS: &[Source] = sources!["polywalk/Inputs"];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tool {
    /// The first is the class that drivers call.
    sources: &'static [Source],
}

pub static TOOLS: [Tool; 4] = [
    Tool {
        sources: sources![
            "gov/nasa/jpf/symbc/Debug",
            "gov/nasa/jpf/symbc/Concrete",
            "gov/nasa/jpf/symbc/Partition",
            "gov/nasa/jpf/symbc/Preconditions",
            "gov/nasa/jpf/symbc/Symbolic"
        ],
    },
    Tool { sources: sources!["gov/nasa/jpf/vm/Verify"] },
    Tool { sources: sources!["cute/Cute", "cute/Input"] },
    Tool { sources: sources!["org/sosy_lab/sv_benchmarks/Verifier"] },
];

impl Tool {
    pub fn of(class: &str) -> Option<&'static Tool> {
        TOOLS.iter().find(|tool| tool.sources.iter().any(|(name, _)| *name == class))
    }

    /// Whether the class path has the tool's class (`Some`), and whether that is polywalk's version.
    pub fn is_ours_in(&self, class_path: &ClassPath) -> Option<bool> {
        let class = class_path.load(self.sources[0].0).ok()?;
        let takes_inputs = |method: Target| mentions(&method).iter().any(|callee| &*callee.class == INPUTS_CLASS);
        Some(Target::all(&class).any(takes_inputs))
    }

    fn package(&self) -> String {
        self.sources[0].0.rsplit_once('/').unwrap_or_default().0.replace('/', ".")
    }
}

/// Whether it is one of the classes that polywalk has a version of. They are neither tested nor covered.
pub fn is_replaced(class: &str) -> bool {
    let top = class.split('$').next().unwrap_or(class);
    top == INPUTS_CLASS || Tool::of(top).is_some()
}

/// Whether it is a copy that an earlier run put among its tests.
pub fn is_written_stand_in(file: &Path) -> bool {
    let all: Vec<&Tool> = TOOLS.iter().collect();
    files(&all).any(|(name, _)| file.ends_with(name))
        && fs::read_to_string(file).is_ok_and(|text| text.starts_with(HEADER.trim_end()))
}

/// Each source file that these tools need, by its path below a root.
pub fn files<'a>(tools: &'a [&Tool]) -> impl Iterator<Item = (String, String)> + 'a {
    let shared = INPUTS.iter().filter(|_| !tools.is_empty());
    let sources = shared.chain(tools.iter().flat_map(|tool| tool.sources));
    sources.map(|(class, text)| (format!("{class}.java"), format!("{HEADER}{text}")))
}

/// The tools whose packages javac's messages name.
fn tools_named_in(messages: &str) -> Vec<&'static Tool> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '.' | '_');
    let is_named = |tool: &&Tool| {
        let package = tool.package();
        messages.split(|letter| !is_in_name(letter)).any(|word| word == package)
    };
    TOOLS.iter().filter(is_named).collect()
}

fn write_sources(tools: &[&Tool], root: &Path) -> Result<Vec<PathBuf>> {
    let write_one =
        |(name, text): (String, String)| write_scratch_file(&root.join(&name), text).map(|()| root.join(name));
    files(tools).map(write_one).collect()
}

/// Compiles the user's sources, with the stand-ins of the tools whose classes they turn out to lack.
pub fn compile_with_what_is_missing(
    jdk: &Jdk,
    sources: Vec<PathBuf>,
    class_path: &[PathBuf],
    encoding: &Encoding,
) -> Result<Compiled> {
    compile(jdk, &sources, class_path, encoding).or_else(|error| {
        let tools = tools_named_in(&error.to_string());
        if tools.is_empty() {
            return Err(error);
        }
        let root = temporary_folder()?;
        compile(jdk, &[sources, write_sources(&tools, root.path())?].concat(), class_path, encoding)
    })
}

/// Compiles the tools' stand-ins into a temporary class folder, over any classes of their names.
pub fn install(jdk: &Jdk, tools: &[&Tool], folder: &Path) -> Result<()> {
    let compiled = compile(jdk, &write_sources(tools, folder)?, &[], &Encoding::default())?;
    let classes = compiled.classes();
    for file in walkdir::WalkDir::new(&classes).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
        let copy = folder.join(file.path().strip_prefix(&classes).unwrap_or(file.path()));
        write_scratch_file(&copy, read_bytes(file.path())?)?;
    }
    Ok(())
}
