//! Jars that Maven fetches once.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Jdk;
use crate::error::{Error, Result, bad_input};

const COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

pub struct Jars {
    folder: PathBuf,
    java_home: PathBuf,
}

impl Jars {
    /// By default they are kept in the user's cache folder.
    pub fn new(jdk: &Jdk, folder: Option<&Path>) -> Jars {
        let cached = || dirs::cache_dir().unwrap_or_default().join("polywalk").join("jars");
        let folder = folder.map_or_else(cached, Path::to_owned);
        Jars { folder: std::path::absolute(&folder).unwrap_or(folder), java_home: jdk.home.clone() }
    }

    /// The jar at `group:artifact:version`, with `:jar:classifier` if it has one.
    pub fn get(&self, coordinates: &str) -> Result<PathBuf> {
        let name = coordinates.split(':').skip(1).take(2).collect::<Vec<_>>().join("-");
        let jar = self.folder.join(format!("{name}.jar"));
        if jar.is_file() {
            return Ok(jar);
        }
        // It is fetched beside its place and renamed, so that nobody sees half a file.
        let download = std::fs::create_dir_all(&self.folder).and_then(|()| tempfile::tempdir_in(&self.folder));
        let download = download.map_err(|cause| Error::io("write to", &self.folder, &cause))?;
        let remedy = format!("Or put {coordinates} at {} yourself.", jar.display());
        let mut maven = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
        maven.args(["--quiet", "--batch-mode", "-Dstyle.color=never", COPY, &format!("-Dartifact={coordinates}")]);
        maven.arg(format!("-DoutputDirectory={}", download.path().display())).env("JAVA_HOME", &self.java_home);
        let output = maven.current_dir(download.path()).stdin(Stdio::null()).output().map_err(|_| {
            bad_input!("fetching {name} takes Maven (`apt install maven`, or `brew install maven`). {remedy}")
        })?;
        let files = std::fs::read_dir(download.path()).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut fetched = files.filter(|file| output.status.success() && file.extension() == Some("jar".as_ref()));
        let fetched = fetched.next().ok_or_else(|| {
            let messages = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
            let cause = messages.lines().next().unwrap_or_default();
            bad_input!("Maven cannot fetch {name}: {cause}\nTry again once it can. {remedy}")
        })?;
        std::fs::rename(fetched, &jar).map_err(|cause| Error::io("write", &jar, &cause))?;
        Ok(jar)
    }
}
