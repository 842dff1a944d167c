//! How time and memory grow with the input.

use common::{Usage, usage};

use crate::measure::{compile, median, polywalk};

const ROUNDS: usize = 3;

/// Makes the names and texts of a program's classes, for a size.
type Program = fn(usize) -> Vec<(String, String)>;

const PROGRAMS: [(&str, usize, Program); 5] = [
    ("Classes", 100, classes),
    ("Branches on a path", 50, branching_loop),
    ("Symbolic iterations", 100_000, long_loop),
    ("Elements of an array that an input indexes", 400, table),
    ("Elements of an array of symbolic values", 10_000, filled_array),
];

fn class(name: &str, method: &str) -> (String, String) {
    (name.to_owned(), format!("public class {name} {{ public static int {method} }}"))
}

/// Each calls the one before it in its group of ten.
fn classes(count: usize) -> Vec<(String, String)> {
    let numbered = |n: usize| {
        let rest = if n.is_multiple_of(10) { "0".to_owned() } else { format!("C{}.f(y, x)", n - 1) };
        let body = format!("if (x * x + y == {n}.5) return 1; return Math.sin(x) > y && y > 0.9 ? 2 : {rest};");
        class(&format!("C{n}"), &format!("f(double x, double y) {{ {body} }}"))
    };
    (0..count).map(numbered).collect()
}

fn branching_loop(count: usize) -> Vec<(String, String)> {
    let walk = format!("for (int i = 0; i < {count}; i++) {{ x += y; if (x == i) return -1; }}");
    vec![class("Path", &format!("f(int x, int y) {{ {walk} return x == 7654321 + y ? 1 : 0; }}"))]
}

fn long_loop(count: usize) -> Vec<(String, String)> {
    let mix = format!("int h = x; for (int i = 0; i < {count}; i++) h = h * 31 + y;");
    vec![class("Loop", &format!("f(int x, int y) {{ {mix} return h > 0 && h % 5 == 2 ? 1 : 0; }}"))]
}

fn table(length: usize) -> Vec<(String, String)> {
    let fill = format!("int[] a = new int[{length}]; for (int k = 0; k < a.length; k++) a[k] = k * k;");
    vec![class("Table", &format!("f(int i, int j) {{ {fill} return a[i] - a[j] == 797 ? 1 : 0; }}"))]
}

fn filled_array(length: usize) -> Vec<(String, String)> {
    let fill = format!("double[] a = new double[{length}]; for (int k = 0; k < a.length; k++) a[k] = x + k;");
    let sum = "double sum = 0; for (double item : a) sum += item;";
    vec![class("Filled", &format!("f(double x) {{ {fill} {sum} return sum < 0 ? 1 : a[7] == 19.5 ? 2 : 0; }}"))]
}

/// The median seconds and megabytes.
fn cost(classes: &[(String, String)]) -> (f64, f64) {
    let folder = tempfile::tempdir().unwrap();
    let classes = compile(folder.path(), classes);
    let generate = |_| {
        let out = tempfile::tempdir().unwrap();
        usage(polywalk(out.path()).arg("generate").arg(&classes))
    };
    let runs: Vec<Usage> = (0..ROUNDS).map(generate).collect();
    (median(runs.iter().map(|run| run.seconds)), median(runs.iter().map(|run| run.megabytes)))
}

pub fn tenfold() {
    println!("| What grows | From | Time | Ratio | Memory | Ratio |\n|---|---|---|---|---|---|");
    for (name, size, program) in PROGRAMS {
        let [(time, memory), (more_time, more_memory)] = [size, 10 * size].map(|size| cost(&program(size)));
        println!(
            "| {name} | {size} | {time:.2} s, {more_time:.2} s | {:.1} | {memory:.0} MB, {more_memory:.0} MB | {:.1} |",
            more_time / time,
            more_memory / memory
        );
    }
}
