//! The persistent helper JVMs, which evaluate `Math` and replay scripts.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use driver_gen::Script;
use jvm_interp::{MathClass, MathFn, MathOracle};
use rustc_hash::FxHashMap;
use tempfile::TempDir;

use super::class_cache::{Sources, cached_classes};
use super::javac::{QUICK_START, with_utf8_file_names};
use super::wire::{self, Message};
use super::{Jdk, temporary_folder};
use crate::error::{Result, bad_input};
use crate::suite::{JvmReplay, RealJvm};

const HELPER: Sources = Sources {
    name: "helper",
    files: &[
        ("Formula.java", include_str!("java/Formula.java")),
        ("Helper.java", include_str!("java/Helper.java")),
        ("Loader.java", include_str!("java/Loader.java")),
        ("MathFunctions.java", include_str!("java/MathFunctions.java")),
        ("Replay.java", include_str!("java/Replay.java")),
        ("Values.java", include_str!("java/Values.java")),
    ],
};

/// The locale, time zone and charset are those that the interpreter has by default.
const FLAGS: [&str; 13] = [
    "-ea",
    "--enable-preview",
    "-XX:-OmitStackTraceInFastThrow",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    // The default, a share of the machine's memory, would fill with garbage before the first collection.
    "-Xms48m",
    "-Xmx512m",
    // Up to JDK 17, reflection would generate a class for each method that it calls often.
    "-Dsun.reflect.inflationThreshold=2147483647",
    "-Djava.awt.headless=true",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    "-Dfile.encoding=UTF-8",
];

/// Workers spend little of their time in a JVM, so a few serve any number.
const MAX_JVMS: usize = 4;
const MAX_REMEMBERED_RESULTS: usize = 1 << 18;

type MathCall = (MathClass, MathFn, u64, u64);

pub struct HelperJvms {
    jdk: Jdk,
    class_path: Vec<String>,
    /// The folder that the JVMs work in, and the helper's classes.
    installed: OnceLock<Result<(TempDir, PathBuf)>>,
    jvms: Vec<Mutex<Option<Jvm>>>,
    results: Mutex<FxHashMap<MathCall, f64>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn install(jdk: &Jdk) -> Result<(TempDir, PathBuf)> {
    let folder = temporary_folder()?;
    let classes = cached_classes(jdk, &HELPER, folder.path(), || Ok(Vec::new()))?;
    Ok((folder, classes))
}

impl HelperJvms {
    /// No JVM starts before it is needed, or [`HelperJvms::warm_up`] is called.
    pub fn new(jdk: &Jdk, class_path: &[PathBuf], workers: usize) -> HelperJvms {
        let absolute = |entry: &PathBuf| {
            std::path::absolute(entry).unwrap_or_else(|_| entry.clone()).to_string_lossy().into_owned()
        };
        HelperJvms {
            jdk: jdk.clone(),
            class_path: class_path.iter().map(absolute).collect(),
            installed: OnceLock::new(),
            jvms: (0..workers.div_ceil(2).clamp(1, MAX_JVMS)).map(|_| Mutex::default()).collect(),
            results: Mutex::default(),
        }
    }

    /// Starts the first JVM, or tells why none can start.
    pub fn warm_up(&self) -> Result<()> {
        self.started(&mut lock(&self.jvms[0])).map(|_| ())
    }

    /// Has the first JVM load and verify these classes in the background. None of their code runs.
    pub fn preload(&self, classes: &[String]) -> Result<()> {
        self.ask(&Message::preload(classes), |_| Ok(())).map(|_| ())
    }

    fn started<'a>(&self, slot: &'a mut Option<Jvm>) -> Result<&'a mut Jvm> {
        if let Some(jvm) = slot {
            return Ok(jvm);
        }
        let (folder, classes) = self.installed.get_or_init(|| install(&self.jdk)).as_ref().map_err(Clone::clone)?;
        let jvm = Jvm::start(&self.jdk, folder.path(), classes, &self.class_path).map_err(|cause| {
            let log = fs::read_to_string(folder.path().join(LOG)).unwrap_or_default();
            bad_input!("cannot start `java` of {}: {cause}\n{}", self.jdk.home.display(), log.trim_end())
        })?;
        Ok(slot.insert(jvm))
    }

    /// `None` if the JVM died, in which case the next request starts another.
    fn ask<T>(&self, request: &Message, read: fn(&mut BufReader<ChildStdout>) -> io::Result<T>) -> Result<Option<T>> {
        let idle = self.jvms.iter().find_map(|slot| slot.try_lock().ok());
        let mut slot = idle.unwrap_or_else(|| lock(&self.jvms[0]));
        let jvm = self.started(&mut slot)?;
        let answer = jvm.input.write_all(&request.0).and_then(|()| read(&mut jvm.output)).ok();
        if answer.is_none() {
            *slot = None;
        }
        Ok(answer)
    }
}

impl MathOracle for HelperJvms {
    fn evaluate(&self, class: MathClass, function: MathFn, a: f64, b: f64) -> f64 {
        let key = (class, function, a.to_bits(), if function.arity() == 2 { b.to_bits() } else { 0 });
        if let Some(&known) = lock(&self.results).get(&key) {
            return known;
        }
        let ask = || self.ask(&Message::math(class, function, a, b), wire::read_double).ok().flatten();
        // Without a JVM no test is confirmed, so a guess here does no harm, and the first replay reports the cause.
        let Some(result) = ask().or_else(ask) else { return function.approximate(a, b) };
        let mut results = lock(&self.results);
        if results.len() >= MAX_REMEMBERED_RESULTS {
            results.clear();
        }
        results.insert(key, result);
        result
    }
}

impl RealJvm for HelperJvms {
    fn replay(&self, script: &Script, changes_statics: bool) -> Result<Option<JvmReplay>> {
        self.ask(&Message::replay(script, changes_statics), wire::read_replay)
    }
}

const LOG: &str = "stderr.log";

struct Jvm {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Jvm {
    fn start(jdk: &Jdk, folder: &Path, classes: &Path, class_path: &[String]) -> io::Result<Jvm> {
        let mut java = jdk.command("java");
        java.args(QUICK_START).args(FLAGS).arg("-cp").arg(classes).arg("Helper").current_dir(folder);
        java.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(fs::File::create(folder.join(LOG))?);
        // Ctrl-C goes to the whole process group, and the JVM is still needed after it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut java, 0);
        let mut process = with_utf8_file_names(&mut java).spawn()?;
        let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        let mut jvm = Jvm { process, input, output: BufReader::new(output) };
        // The JVM may print warnings first.
        let mut line = Vec::new();
        while !line.ends_with(b"polywalk-helper\n") {
            if jvm.output.read_until(b'\n', &mut line)? == 0 {
                return Err(io::Error::other(format!("it ended at once. {}", String::from_utf8_lossy(&line))));
            }
        }
        jvm.input.write_all(&Message::class_path(class_path).0)?;
        Ok(jvm)
    }
}

impl Drop for Jvm {
    fn drop(&mut self) {
        // Both fail only if the process has ended already.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
