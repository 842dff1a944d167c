//! Finds the user's JDK.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::error::{Result, bad_input};

const REMEDY: &str = "Install a JDK (`apt install default-jdk-headless`, or `brew install openjdk`), \
    then set JAVA_HOME or pass --java-home.";

/// A JVM takes options from these variables. They would clash with ours, as a second garbage collector does, or
/// change the results that tests expect, as a locale or an agent does.
const OPTION_VARIABLES: [&str; 5] =
    ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "OPENJ9_JAVA_OPTIONS", "IBM_JAVA_OPTIONS"];

#[derive(Clone, Debug)]
pub struct Jdk {
    pub home: PathBuf,
    /// As the JDK's `release` file has it, such as `17.0.15`.
    pub version: String,
}

impl Jdk {
    /// The JDK at `chosen`, or else that of `JAVA_HOME`, or else that of the `javac` on the path.
    pub fn find(chosen: Option<&Path>) -> Result<Jdk> {
        if let Some(home) = chosen {
            return Jdk::at(home, "--java-home");
        }
        if let Some(home) = env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
            return Jdk::at(Path::new(&home), "JAVA_HOME");
        }
        let folders: Vec<PathBuf> =
            env::var_os("PATH").map(|path| env::split_paths(&path).collect()).unwrap_or_default();
        let javac = folders.iter().map(|folder| folder.join(executable("javac"))).find(|javac| javac.is_file());
        let javac = javac
            .ok_or_else(|| bad_input!("no JDK found: JAVA_HOME is not set and `javac` is not on the PATH. {REMEDY}"))?;
        let beside = javac.canonicalize().ok().and_then(|javac| Some(javac.parent()?.parent()?.to_owned()));
        let home = beside.filter(|home| has_class_library(home)).or_else(|| ask_for_home(&javac));
        Jdk::at(&home.unwrap_or(javac), "the `javac` on the PATH")
    }

    fn at(home: &Path, source: &str) -> Result<Jdk> {
        let bundled = home.join("Contents/Home");
        let home = if bundled.is_dir() { &bundled } else { home };
        let lacks = |what: &str| bad_input!("no JDK at {} (from {source}): {what}. {REMEDY}", home.display());
        let home = std::path::absolute(home)
            .ok()
            .filter(|home| home.is_dir())
            .ok_or_else(|| lacks("there is no such folder"))?;
        if let Some(tool) =
            ["java", "javac"].into_iter().find(|tool| !home.join("bin").join(executable(tool)).is_file())
        {
            return Err(lacks(&format!("it has no bin/{tool}")));
        }
        if !has_class_library(&home) {
            return Err(lacks("it has neither lib/modules nor jre/lib/rt.jar"));
        }
        let release = std::fs::read_to_string(home.join("release")).unwrap_or_default();
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")).unwrap_or("unknown");
        Ok(Jdk { version: version.trim_matches('"').to_owned(), home })
    }

    /// The first number of the version, such as `17`.
    pub fn feature_version(&self) -> &str {
        self.version.split(|letter: char| !letter.is_ascii_digit()).next().unwrap_or_default()
    }

    /// One of the JDK's tools, which takes no JVM options from the environment.
    pub fn command(&self, tool: &str) -> Command {
        without_user_options(&self.home.join("bin").join(executable(tool)))
    }
}

fn without_user_options(program: &Path) -> Command {
    let mut command = Command::new(program);
    for variable in OPTION_VARIABLES {
        command.env_remove(variable);
    }
    command
}

fn executable(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}

fn has_class_library(home: &Path) -> bool {
    ["lib/modules", "jre/lib/rt.jar"].iter().any(|file| home.join(file).is_file())
}

/// A launcher such as macOS's `/usr/bin/javac`, or a version manager's shim, is not inside its JDK.
fn ask_for_home(javac: &Path) -> Option<PathBuf> {
    let java = javac.with_file_name(executable("java"));
    let output = without_user_options(&java).args(["-XshowSettings:properties", "-version"]).output().ok()?;
    let settings = String::from_utf8_lossy(&output.stderr);
    let home = Path::new(settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "))?);
    Some(if home.ends_with("jre") { home.parent()? } else { home }.to_owned())
}
