//! The logging libraries answer as they do on HotSpot without configuration.

use std::env::join_paths;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use jvm_interp::classfile::MemberRef;
use jvm_interp::{ClassPath, Initialisers, Interpreter, SharedState};

use crate::support::{jdk, names, output};

fn jars(names: &str) -> Vec<PathBuf> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scripts/jar.sh");
    output(Command::new(script).args(names.split(' '))).lines().map(PathBuf::from).collect()
}

fn compile() -> PathBuf {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("interpreter-logging");
    std::fs::create_dir_all(&classes).unwrap();
    let mut javac = Command::new(jdk().home.join("bin/javac"));
    javac.arg("-cp").arg(join_paths(jars("slf4j log4j-api commons-logging")).unwrap()).arg("-d").arg(&classes);
    output(javac.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/logging/Logged.java")));
    classes
}

/// Also checks that logging leaves no trace that would cost a test its place.
fn answers(entries: &[PathBuf], class: &str) -> String {
    let mut vm = Interpreter::new(Arc::new(ClassPath::open(&jdk().home, entries).unwrap()), None, ());
    vm.set_initialisers(Initialisers::Logged);
    let text = vm.run(|vm| vm.invoke(&MemberRef::new(class, "answers", "()Ljava/lang/String;"), &[]));
    let text = text.unwrap_or_else(|stop| panic!("{class}: {stop:?} at {:?}", names(&vm, &vm.stop_trace())));
    assert_eq!((vm.printed(), vm.shared_state()), ("", SharedState::default()), "{class}");
    String::from_utf16_lossy(&vm.string_value(text.unwrap()))
}

#[test]
fn loggers_answer_as_their_default_configuration_does() {
    let cases: [(&str, &[&str]); 4] = [
        ("log4j-api log4j-core commons-logging", &["Logged$Log4j", "Logged$Commons"]),
        ("slf4j logback-classic logback-core commons-logging", &["Logged$Slf4j", "Logged$Commons"]),
        ("slf4j", &["Logged$Slf4j"]),
        ("commons-logging", &["Logged$Commons"]),
    ];
    let classes = compile();
    for (libraries, users) in cases {
        let entries = [vec![classes.clone()], jars(libraries)].concat();
        let mut java = Command::new(jdk().home.join("bin/java"));
        let printed = output(java.arg("-cp").arg(join_paths(&entries).unwrap()).arg("Logged").args(users));
        let found: String = users.iter().map(|class| answers(&entries, class)).collect();
        assert_eq!(Some(&*found), printed.lines().last(), "{libraries}");
    }
}
