//! Fuzzes a subject with Jazzer, and has JaCoCo judge the inputs that it keeps.

use std::env::join_paths;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jvm_interp::Type;

use crate::measure::{java_source, jdk, jdk_tool};
use crate::subjects::Subject;

pub const CAMPAIGN: Duration = Duration::from_secs(60);
/// These two are as in `Harness.java`.
const NUMBER_BYTES: usize = 9;
const MAX_ARRAY_LENGTH: usize = 6;

/// Jazzer's detectors of security faults, which would cost it seconds to set up and find no branch.
const SANITIZERS: &str = "ClojureLangHooks Deserialization ExpressionLanguageInjection FilePathTraversal LdapInjection \
    NamingContextLookup OsCommandInjection ReflectiveCall RegexInjection RegexRoadblocks ScriptEngineInjection \
    ServerSideRequestForgery SqlInjection TemplateInjection UnsafeSanitizer XPathInjection XmlParserSsrfGuidance";

pub struct Jazzer {
    /// The harness and the tools.
    class_path: Vec<PathBuf>,
}

pub struct Campaign {
    pub runs: u64,
    pub branches: u32,
    /// When it found the last of them, from the start of its process.
    pub seconds: f64,
}

fn input_bytes(ty: &Type) -> usize {
    if let Type::Array(element) = ty { 1 + MAX_ARRAY_LENGTH * input_bytes(element) } else { NUMBER_BYTES }
}

impl Jazzer {
    /// Compiles the harness into `folder`.
    pub fn new(folder: &Path) -> Jazzer {
        assert!(common::java_version(&jdk()) < 20, "Jazzer's harness needs JDK 17 to 19. Point JAVA_HOME at one.");
        let jars = ["jazzer", "jazzer-api", "jacoco-agent", "jacoco-core", "asm", "asm-tree", "asm-commons"];
        let mut class_path = jars.map(common::jar).to_vec();
        common::javac(&jdk(), &["Harness", "Watchdog", "Timeline"].map(java_source), &class_path, folder);
        class_path.push(folder.to_owned());
        Jazzer { class_path }
    }

    pub fn campaign(&self, subject: &Subject) -> Campaign {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("methods"), subject.labels().join("\n")).unwrap();
        fs::write(folder.path().join("classes"), subject.classes.join("\n")).unwrap();
        fs::create_dir(folder.path().join("inputs")).unwrap();
        let (start, mut runs) = (SystemTime::now(), 0);
        // If an input ends the JVM, another goes on from the inputs so far.
        while let Some(left) = CAMPAIGN.checked_sub(start.elapsed().unwrap()) {
            runs += self.fuzz(subject, folder.path(), left);
        }
        let (branches, found) = self.judge(subject, folder.path());
        // Its own clock starts a little after ours. What it finds in that extra time counts, but the time doesn't.
        Campaign { runs, branches, seconds: found.duration_since(start).unwrap().min(CAMPAIGN).as_secs_f64() }
    }

    fn java(&self, subject: &Subject, folder: &Path) -> std::process::Command {
        let mut java = jdk_tool("java");
        let class_path = join_paths(self.class_path.iter().chain([&subject.class_path])).unwrap();
        // In a small heap, a huge array fails at once.
        java.current_dir(folder).args(["-ea", "-Xmx256m", "-cp"]).arg(class_path).stdout(Stdio::null());
        java
    }

    /// Gives the number of inputs that it ran.
    fn fuzz(&self, subject: &Subject, folder: &Path, time: Duration) -> u64 {
        let sizes = subject.methods.iter().map(|target| target.method().ty.parameters.iter().map(input_bytes).sum());
        let length = 1 + sizes.max().unwrap_or(0);
        let mut java = self.java(subject, folder);
        java.args(["com.code_intelligence.jazzer.Jazzer", "--target_class=Harness", "-use_value_profile=1"]);
        java.arg(format!("--instrumentation_includes={}.**", subject.package));
        let hooks = SANITIZERS.split(' ').map(|name| format!("com.code_intelligence.jazzer.sanitizers.{name}"));
        java.arg(format!("--disabled_hooks={}", hooks.collect::<Vec<String>>().join(":")));
        // An input that is replaced by a shorter one would lose the time when it was found.
        java.args(["-reduce_inputs=0", "-seed=1", "-print_final_stats=1", &format!("-max_len={length}")]);
        let ended = java.arg(format!("-max_total_time={}", time.as_secs() + 1)).arg("inputs").output().unwrap();
        let log = String::from_utf8_lossy(&ended.stderr);
        let runs = log.lines().find_map(|line| line.strip_prefix("stat::number_of_executed_units:"));
        runs.unwrap_or_else(|| panic!("Jazzer failed:\n{log}")).trim().parse().unwrap()
    }

    /// The branches that the inputs cover, and when the last of those was found.
    fn judge(&self, subject: &Subject, folder: &Path) -> (u32, SystemTime) {
        let (agent, includes) = (common::jar("jacoco-agent"), subject.classes.join(":").replace('/', "."));
        let agent = format!("-javaagent:{}=output=none,includes={includes}", agent.display());
        common::run(self.java(subject, folder).arg(agent).args(["-Dlimit.millis=20", "Timeline"]));
        let timeline = fs::read_to_string(folder.join("timeline")).unwrap();
        let (branches, milliseconds) = timeline.split_once(' ').unwrap();
        (branches.parse().unwrap(), UNIX_EPOCH + Duration::from_millis(milliseconds.parse().unwrap()))
    }
}
