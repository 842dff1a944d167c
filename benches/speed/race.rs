//! How soon polywalk has tests with the coverage that Jazzer ends its campaign with.

use serde_json::Value;
use tempfile::TempDir;

use crate::jazzer::{CAMPAIGN, Jazzer};
use crate::measure::{jdk, median, polywalk, time};
use crate::subjects::{self, Subject};

/// The values of `--time` that are tried grow from this by [`STEP`].
const SHORTEST_TIME: f64 = 0.02;
const STEP: f64 = 1.6;

/// One whole `generate` command, on one worker.
struct Run {
    seconds: f64,
    /// By polywalk's own count.
    claimed: u32,
    folder: TempDir,
}

impl Run {
    fn new(subject: &Subject, limit: Option<f64>) -> Run {
        let folder = tempfile::tempdir().unwrap();
        let mut command = polywalk(folder.path());
        command.arg("generate").args(subject.labels()).arg("--classpath").arg(&subject.class_path);
        command.args(["--jobs", "1", "--out", "tests", "--report", "report.json"]);
        let seconds = time(command.args(limit.map(|limit| format!("--time={limit}")))).as_secs_f64();
        let report: Value = serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
        let counts = |class: &&Value| subject.classes.contains(&class["name"].as_str().unwrap().replace('.', "/"));
        let counted = report["classes"].as_array().unwrap().iter().filter(counts);
        let claimed = counted.map(|class| class["branches"]["covered"].as_u64().unwrap() as u32).sum();
        Run { seconds, claimed, folder }
    }

    /// The branches that JaCoCo sees the tests cover.
    fn judged(&self, subject: &Subject) -> u32 {
        let verdict = common::judge(&jdk(), &subject.class_path, &[], &self.folder.path().join("tests"), &[]);
        assert_eq!(verdict.failed, 0, "{}", verdict.output);
        subject
            .classes
            .iter()
            .filter_map(|class| verdict.coverage.classes.get(class))
            .map(|class| class.branches.0)
            .sum()
    }
}

/// The seconds of the first run with a `--time` under `patience` whose tests cover `goal` branches.
fn time_to_reach(subject: &Subject, goal: u32, patience: f64) -> Option<f64> {
    let limits = std::iter::successors(Some(SHORTEST_TIME), |limit| Some(limit * STEP));
    let mut runs = limits.take_while(|&limit| limit < patience).map(|limit| Run::new(subject, Some(limit)));
    runs.find(|run| run.claimed >= goal && run.judged(subject) >= goal).map(|run| run.seconds)
}

/// Prints the subject's row. Gives how many times sooner polywalk is than Jazzer's last find, and than its end.
fn race(jazzer: &Jazzer, subject: &Subject) -> [f64; 2] {
    let peer = jazzer.campaign(subject);
    let whole = Run::new(subject, None);
    let branches = whole.judged(subject);
    let limited = time_to_reach(subject, peer.branches, whole.seconds).unwrap_or(f64::INFINITY);
    let ours = if branches >= peer.branches { limited.min(whole.seconds) } else { limited };
    println!(
        "| {} | {:.1} M | {} | {:.1} s | {ours:.2} s | {:.0} | {branches} | {:.2} s |",
        subject.name,
        peer.runs as f64 / 1e6,
        peer.branches,
        peer.seconds,
        peer.seconds / ours,
        whole.seconds
    );
    [peer.seconds / ours, CAMPAIGN.as_secs_f64() / ours]
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let jazzer = Jazzer::new(&folder.path().join("harness"));
    println!("| Subject | Jazzer's runs | Branches | Found by | Matched by | Times sooner | Our branches | Ended by |");
    println!("|---|---|---|---|---|---|---|---|");
    let mut groups = [subjects::corpus(folder.path()), subjects::commons_math()];
    if let Ok(names) = std::env::var("SUBJECTS") {
        groups.iter_mut().for_each(|group| group.retain(|subject| names.split(' ').any(|name| name == subject.name)));
    }
    let ratios = groups.map(|group| group.iter().map(|subject| race(&jazzer, subject)).collect::<Vec<_>>());
    println!("\n| Median times sooner | Than Jazzer's last find | Than its {CAMPAIGN:?} |\n|---|---|---|");
    let rows = [("The corpus", &ratios[0]), ("commons-math3", &ratios[1]), ("Both", &ratios.concat())];
    for (name, ratios) in rows.into_iter().filter(|(_, ratios)| !ratios.is_empty()) {
        let [than_find, than_end] = [0, 1].map(|column| median(ratios.iter().map(|ratio| ratio[column])));
        println!("| {name} | {than_find:.0} | {than_end:.0} |");
    }
}
