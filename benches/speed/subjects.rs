//! The code that polywalk and Jazzer race on.

use std::path::{Path, PathBuf};

use driver_gen::Target;
use jvm_interp::classfile::Insn;
use jvm_interp::{ClassPath, Type};

use crate::measure::jdk;

/// With fewer `if`s in a class's methods, the race is one between start-up times.
const MIN_IFS: usize = 10;

pub struct Subject {
    pub name: String,
    /// A folder or a jar.
    pub class_path: PathBuf,
    /// The package of all the code that is run, which Jazzer instruments.
    pub package: String,
    /// The classes whose branches count, by their internal names.
    pub classes: Vec<String>,
    pub methods: Vec<Target>,
}

impl Subject {
    /// As `a.B#name(int,double[])`.
    pub fn labels(&self) -> Vec<String> {
        let label = |target: &Target| {
            let types: Vec<String> = target.method().ty.parameters.iter().map(Type::to_string).collect();
            format!("{}#{}({})", target.class.name.replace('/', "."), target.method().name, types.join(","))
        };
        self.methods.iter().map(label).collect()
    }
}

fn open(entry: &Path) -> (ClassPath, Vec<String>) {
    let class_path = ClassPath::open(&jdk(), &[entry.to_owned()]).unwrap();
    let mut names = class_path.class_names(0).unwrap();
    names.sort();
    (class_path, names)
}

/// The corpus, compiled into `folder`. Jazzer's harness makes one call, so it gets no program that needs sequences.
pub fn corpus(folder: &Path) -> Vec<Subject> {
    let subject = |program: java_corpus::Program| {
        let sources = program.sources.iter().map(|source| common::root().join("java-corpus").join(source));
        let out = folder.join(&program.name);
        common::javac(&jdk(), &sources.collect::<Vec<_>>(), &[], &out);
        let (class_path, classes) = open(&out);
        let mut methods = Vec::new();
        for driver in &program.drivers {
            let (class, name) = driver.split_once('#').map_or((&**driver, None), |(class, name)| (class, Some(name)));
            let is_named = |target: &Target| name.is_none_or(|name| target.method().name == name);
            let all = Target::all(&class_path.load(&class.replace('.', "/")).unwrap());
            methods.extend(all.filter(is_numeric).filter(is_named));
        }
        Subject { package: program.name.clone(), name: program.name, class_path: out, classes, methods }
    };
    java_corpus::manifest().programs.into_iter().filter(|program| !program.sequences).map(subject).collect()
}

/// Each public class of commons-math3 with static numeric methods that branch.
pub fn commons_math() -> Vec<Subject> {
    let jar = common::jar("commons-math3");
    let (class_path, names) = open(&jar);
    let subject = |name: &String| {
        let class = class_path.load(name).ok().filter(|class| class.access.is_public())?;
        let methods: Vec<Target> =
            Target::all(&class).filter(|target| !target.needs_receiver() && is_numeric(target)).collect();
        (methods.iter().map(ifs_in).sum::<usize>() >= MIN_IFS).then(|| Subject {
            name: driver_gen::simple_name(name).to_owned(),
            class_path: jar.clone(),
            package: "org.apache.commons.math3".to_owned(),
            classes: vec![name.clone()],
            methods,
        })
    };
    names.iter().filter_map(subject).collect()
}

/// Whether it is a public method of primitives and arrays of them.
fn is_numeric(target: &Target) -> bool {
    fn is_plain(ty: &Type) -> bool {
        if let Type::Array(element) = ty { is_plain(element) } else { matches!(ty, Type::Prim(_)) }
    }
    let (method, parameters) = (target.method(), &target.method().ty.parameters);
    method.access.is_public() && !target.is_constructor() && !parameters.is_empty() && parameters.iter().all(is_plain)
}

fn ifs_in(target: &Target) -> usize {
    let instructions = target.method().code().ok().flatten().into_iter().flat_map(|code| &code.instructions);
    instructions.filter(|instruction| matches!(instruction, Insn::If(..))).count()
}
