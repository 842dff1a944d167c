//! The corpus's unreachable branches are the only ones without a known input.

use common::{files_in, javac, jdks, root, run_with_coverage};
use java_corpus::Metric;

#[test]
fn known_inputs_take_every_branch_that_is_not_listed_as_unreachable() {
    let classes = tempfile::tempdir().unwrap();
    let jdk = &jdks()[0];
    javac(jdk, &files_in(&root().join("java-corpus"), "java"), &[], classes.path());
    let (_, coverage) = run_with_coverage(jdk, classes.path(), &[], &["BranchWitnesses"]);

    for program in java_corpus::manifest().programs.iter().filter(|program| program.metric == Metric::Branches) {
        let mut missed = Vec::new();
        for ((source, number), line) in &coverage.lines {
            let source = format!("programs/{source}");
            if program.sources.contains(&source) {
                missed.extend(vec![(source, *number); line.missed_branches as usize]);
            }
        }
        let listed: Vec<_> = program.unreachable.iter().map(|entry| (entry.source.clone(), entry.line)).collect();
        assert_eq!(missed, listed, "{}", program.name);
    }
}
