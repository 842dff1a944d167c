//! Finds JDKs, compiles the programs in `tests/java` and runs them.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use jvm_interp::classfile::MemberRef;
use jvm_interp::{ClassPath, Interpreter, Shadow, Site};

/// A JDK, with the programs as its `javac` compiled them.
pub struct Jdk {
    pub home: PathBuf,
    pub classes: PathBuf,
    pub class_path: Arc<ClassPath>,
}

pub static JDKS: LazyLock<Vec<Jdk>> = LazyLock::new(|| homes().iter().map(|home| Jdk::prepare(home)).collect());

/// For tests that don't depend on the version.
pub fn jdk() -> &'static Jdk {
    &JDKS[0]
}

fn homes() -> Vec<PathBuf> {
    if let Some(list) = env::var_os("POLYWALK_TEST_JDKS").filter(|list| !list.is_empty()) {
        return env::split_paths(&list).collect();
    }
    let on_path = || {
        let javac = env::split_paths(&env::var_os("PATH")?).find_map(|bin| bin.join("javac").canonicalize().ok())?;
        Some(javac.parent()?.parent()?.to_owned())
    };
    vec![env::var_os("JAVA_HOME").map(PathBuf::from).or_else(on_path).expect("the tests need a JDK")]
}

impl Jdk {
    fn prepare(home: &Path) -> Jdk {
        let version = ClassPath::open(home, &[]).unwrap().java_version();
        let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("interpreter-java-{version}"));
        let _ = fs::remove_dir_all(&classes);
        fs::create_dir_all(&classes).unwrap();
        let mut sources = Vec::new();
        for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java")).unwrap() {
            let path = entry.unwrap().path();
            let name = path.file_name().unwrap().to_str().unwrap();
            match name.strip_suffix(".java") {
                // `Java17.java` needs Java 17.
                Some(class) if class.strip_prefix("Java").is_some_and(|needs| version < needs.parse().unwrap()) => {}
                Some(_) => sources.push(path.clone()),
                None => _ = fs::copy(&path, classes.join(name)).unwrap(),
            }
        }
        sources.push(classes.join("Operators.java"));
        fs::write(classes.join("Operators.java"), crate::operators::source()).unwrap();
        let mut javac = Command::new(home.join("bin/javac"));
        output(
            javac.args(["-J-XX:TieredStopAtLevel=1", "-g", "-Xlint:all", "-Werror", "-d"]).arg(&classes).args(sources),
        );
        let class_path = Arc::new(ClassPath::open(home, std::slice::from_ref(&classes)).unwrap());
        Jdk { home: home.to_owned(), classes, class_path }
    }

    /// What a program prints on HotSpot.
    pub fn java(&self, arguments: &[&str]) -> String {
        let mut java = Command::new(self.home.join("bin/java"));
        output(java.args(["-ea", "-Duser.language=en", "-Duser.country=US", "-cp"]).arg(&self.classes).args(arguments))
    }

    pub fn interpreter(&self) -> Interpreter<()> {
        Interpreter::new(self.class_path.clone(), None, ())
    }

    /// The method of this name in one of the programs.
    pub fn method(&self, class: &str, name: &str) -> MemberRef {
        let file = self.class_path.load(class).unwrap();
        let method = file.methods.iter().find(|method| method.name == name).unwrap_or_else(|| panic!("no {name}"));
        MemberRef::new(class, name, &method.descriptor)
    }
}

pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Each site as `class.method`.
pub fn names<S: Shadow>(vm: &Interpreter<S>, sites: &[Site]) -> Vec<String> {
    let name = |site: &Site| {
        let (class, index) = vm.method_at(site.method);
        format!("{}.{}", class.name, class.methods[index].name)
    };
    sites.iter().map(name).collect()
}
