//! Asks Maven for a project's classes and dependencies.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{Encoding, Jdk, temporary_folder};
use crate::error::{Result, bad_input};

/// Compiles the project in `folder`, and gives the jars that its tests can use.
pub fn compile_and_list_dependencies(jdk: &Jdk, folder: &Path) -> Result<Vec<PathBuf>> {
    let scratch = temporary_folder()?;
    let listing = scratch.path().join("classpath.txt");
    let (installed, wrapper) = if cfg!(windows) { ("mvn.cmd", "mvnw.cmd") } else { ("mvn", "mvnw") };
    let run = |program: &Path| {
        let mut maven = Command::new(program);
        maven.args(["--quiet", "--batch-mode", "-Dstyle.color=never", "compile", "dependency:build-classpath"]);
        maven.arg(format!("-Dmdep.outputFile={}", listing.display())).env("JAVA_HOME", &jdk.home);
        maven.current_dir(folder).stdin(Stdio::null()).output()
    };
    let output =
        run(Path::new(installed)).or_else(|_| run(&std::path::absolute(folder.join(wrapper))?)).map_err(|_| {
            bad_input!(
                "this is a Maven project, but `mvn` is not on the PATH. \
             Install it (`apt install maven`, or `brew install maven`), or name the classes and pass --classpath."
            )
        })?;
    if !output.status.success() {
        let messages = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        return Err(bad_input!("`mvn compile` fails:\n{}", messages.trim_end()));
    }
    let listed = Encoding::default().read(&listing).map(|listed| listed.text).unwrap_or_default();
    Ok(std::env::split_paths(listed.trim()).filter(|path| !path.as_os_str().is_empty()).collect())
}
