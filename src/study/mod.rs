//! Experiments: comparisons of tools on programs and of strategies on simulated models, and the grades of test suites.

mod analysis;
mod column;
mod compare;
mod design;
mod grade;
mod merge;
mod plot;
mod preset;
mod programs;
mod results;
mod sheet;
pub mod simulate;
mod statistics;
mod submissions;
mod tables;
mod targets;
mod trial;

pub use analysis::Analysis;
pub use column::{Column, Tool, Variation, columns, controls};
pub use compare::{Study, Suite};
pub use design::Design;
pub use grade::{Figures, Grade};
pub use merge::merge;
pub use plot::{SVG_START, plots};
pub use preset::Preset;
pub use programs::{CompiledPrograms, Programs};
pub use results::{Budget, CSV_HEADER, FORMAT, Results};
pub use sheet::{LATEX_START, MARKDOWN_START, Sheet, latex, markdown, terminal};
pub use submissions::{Assignment, GRADES_HEADER, Submission, submissions_in};
pub use tables::TableKind;
