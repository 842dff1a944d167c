//! Finding and reading classes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jvm_interp::classfile::{MemberRef, Origin};
use jvm_interp::{ClassPath, Interpreter, LoadError, Stop};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::support::{JDKS, jdk};

pub fn class_bytes(name: &str) -> Vec<u8> {
    fs::read(jdk().classes.join(format!("{name}.class"))).unwrap()
}

pub fn jar(folder: &Path, files: &[(&str, &[u8])]) -> Result<ClassPath, LoadError> {
    let path = folder.join("a b é.jar");
    let mut jar = ZipWriter::new(File::create(&path).unwrap());
    for (name, bytes) in files {
        jar.start_file(*name, SimpleFileOptions::default()).unwrap();
        jar.write_all(bytes).unwrap();
    }
    jar.finish().unwrap();
    ClassPath::open(&jdk().home, &[path])
}

#[test]
fn a_class_is_described_as_its_source_declares_it() {
    for jdk in JDKS.iter() {
        let square = jdk.class_path.load("Language$Square").unwrap();
        assert_eq!(
            (square.origin, square.simple_name(), square.source_file.as_deref()),
            (Origin::Folder(0), "Square", Some("Language.java"))
        );
        assert_eq!(square.nesting.as_ref().unwrap().outer.as_deref(), Some("Language"));
        assert_eq!(square.method("<init>", "(J)V").unwrap().parameter_names(), [Some("side".to_owned())]);
        assert_eq!(
            square.method("copy", "()LLanguage$Square;").unwrap().exceptions,
            ["java/lang/CloneNotSupportedException"]
        );
        assert!(
            jdk.class_path.is_subtype("Language$Square", "Language$Shape")
                && !jdk.class_path.is_subtype("Language$Shape", "Language$Square")
        );
        let runnable = jdk.class_path.load("java/lang/Runnable").unwrap();
        assert_eq!((runnable.origin, &*runnable.annotations[0].class), (Origin::Jdk, "java/lang/FunctionalInterface"));
        for name in jdk
            .class_path
            .class_names(0)
            .unwrap()
            .iter()
            .map(String::as_str)
            .chain(["java/sql/Date", "java/math/BigDecimal"])
        {
            jdk.class_path.load(name).unwrap().check().unwrap();
        }
    }
}

#[test]
fn a_multi_release_jar_gives_the_newest_version_that_the_jdk_can_use() {
    let folder = tempfile::tempdir().unwrap();
    let versions: [(&str, &[u8]); 3] =
        [("text", b"base"), ("META-INF/versions/9/text", b"nine"), ("META-INF/versions/999/text", b"far")];
    assert_eq!(jar(folder.path(), &versions).unwrap().resource("text").unwrap().unwrap(), b"base");
    let extra: [(&str, &[u8]); 4] = [
        ("META-INF/MANIFEST.MF", b"Multi-Release: true\r\n"),
        ("b/B.class", b""),
        ("A.class", b""),
        ("b/package-info.class", b""),
    ];
    let class_path = jar(folder.path(), &[&versions[..], &extra].concat()).unwrap();
    assert_eq!(
        class_path.resource("text").unwrap().unwrap(),
        if class_path.java_version() > 8 { b"nine" } else { b"base" }
    );
    assert_eq!(class_path.class_names(0).unwrap(), ["A", "b/B"]);
}

#[test]
fn each_kind_of_bad_class_has_its_own_error() {
    let folder = tempfile::tempdir().unwrap();
    let good = class_bytes("Oracle");
    let mut too_new = good.clone();
    too_new[7] = 200;
    let bomb = vec![0; 17 << 20];
    let files: [(&str, &[u8]); 5] = [
        ("Short.class", &good[..good.len() / 2]),
        ("New.class", &too_new),
        ("Bomb.class", &bomb),
        ("Other.class", &good),
        ("java/lang/String.class", &good),
    ];
    let class_path = jar(folder.path(), &files).unwrap();
    let error = |name| class_path.load(name).unwrap_err().to_string();
    assert!(error("Short").contains("é.jar!/Short.class is damaged: "));
    assert!(
        error("New").ends_with(&format!("for Java 156, but the selected JDK is Java {}", class_path.java_version()))
    );
    assert!(error("Bomb").ends_with("larger than the limit of 16 MB"));
    assert!(error("Other").contains("holds class Oracle"));
    assert_eq!(error("a/None"), "class a.None is not on the class path");
    assert_eq!(class_path.load("java/lang/String").unwrap().origin, Origin::Jdk);
}

#[test]
fn a_class_that_extends_itself_stops_its_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = class_bytes("Language$Child");
    while let Some(at) = bytes.windows(17).position(|text| text == b"\0\x0fLanguage$Parent") {
        bytes.splice(at..at + 17, *b"\0\x0eLanguage$Child");
    }
    let class_path = Arc::new(jar(folder.path(), &[("Language$Child.class", &bytes)]).unwrap());
    assert!(!class_path.is_subtype("Language$Child", "java/lang/Object"));
    let outcome =
        Interpreter::new(class_path, None, ()).run(|vm| vm.get_static(&MemberRef::new("Language$Child", "value", "I")));
    assert!(matches!(outcome, Err(Stop::Unsupported(reason)) if reason.contains("inherits from itself")));
}

#[test]
fn a_name_cannot_lead_out_of_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (inside, outside) = (folder.path().join("inside"), folder.path().join("outside"));
    fs::create_dir(&inside).unwrap();
    fs::write(&outside, "text").unwrap();
    let class_path = ClassPath::open(&jdk().home, &[inside]).unwrap();
    for name in ["../outside", outside.to_str().unwrap()] {
        assert_eq!(class_path.resource(name), Ok(None));
    }
}

#[test]
fn what_is_no_jdk_or_no_jar_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(ClassPath::open(folder.path(), &[]), Err(LoadError::NoJdk { .. })));
    let text: PathBuf = jdk().classes.join("messages.properties");
    assert!(matches!(ClassPath::open(&jdk().home, &[text]), Err(LoadError::Damaged { .. })));
}
