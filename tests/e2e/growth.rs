//! Paths far longer than what is traced.

use crate::sandbox::{Sandbox, assert_counts_equal_jacocos, assert_fully_covered, list};

const LOOPS: &str = "public class Loops {
    public static int mix(int x, int y) {
        int h = x;
        for (int i = 0; i < 1_000_000; i++) h = h * 31 + y;
        return h;
    }

    public static double settle(double x) {
        double sum = 0;
        for (int i = 0; i < 1_000_000; i++) sum += x > i ? x : 0.5;
        return sum;
    }
}";

#[test]
fn a_million_symbolic_iterations_are_covered_within_the_limits() {
    let sandbox = Sandbox::new();
    sandbox.write("src/Loops.java", LOOPS);
    let report = sandbox.report("generate src");
    assert_fully_covered(&report);
    assert!(list(&report, "stops").is_empty() && list(&report, "faults").is_empty(), "{report:#}");
    assert_counts_equal_jacocos(&report, &sandbox.judge(&sandbox.path("src"), &sandbox.jdk, &[]), &[]);
}
