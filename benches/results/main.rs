//! Measures the coverage figures of docs/results.md. Arguments choose sections by name.

mod causes;
mod corpus;
mod libraries;
mod report;

fn main() {
    common::run_sections(&[
        ("corpus", corpus::seven_seeds),
        ("ten-classes", libraries::ten_classes_of_commons_math),
        ("commons-math", libraries::whole_commons_math),
        ("jts", libraries::whole_jts),
        ("guava", libraries::whole_guava_math),
        ("fdlibm", libraries::fdlibm_through_strict_math),
    ]);
}
