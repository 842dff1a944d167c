//! The score of one test suite: its results, its coverage and the mutants that it kills.

use jvm_interp::names::dotted;
use serde::Serialize;

use crate::coverage::Counter;
use crate::host::{Counts, Judged, Mutant, Status, TestResult};

/// As `score --json` writes it.
#[derive(Serialize)]
pub struct Grade {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    #[serde(flatten)]
    pub total: Figures,
    pub classes: Vec<ClassGrade>,
    pub tests: Vec<TestResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutations: Option<Vec<Mutant>>,
}

#[derive(Serialize)]
pub struct ClassGrade {
    pub name: String,
    #[serde(flatten)]
    pub figures: Figures,
}

#[derive(Clone, Copy, Serialize)]
pub struct Figures {
    pub branches: Counter,
    pub instructions: Counter,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutants: Option<Kills>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Kills {
    pub killed: u32,
    pub total: u32,
}

impl From<Kills> for Counter {
    fn from(kills: Kills) -> Counter {
        Counter { covered: kills.killed, total: kills.total }
    }
}

impl Kills {
    fn of<'a>(mutants: impl Iterator<Item = &'a Mutant> + Clone) -> Kills {
        Kills { killed: mutants.clone().filter(|mutant| mutant.killed).count() as u32, total: mutants.count() as u32 }
    }
}

impl Figures {
    fn of<'a>(methods: impl Iterator<Item = &'a Counts> + Clone, mutants: Option<Kills>) -> Figures {
        Figures {
            branches: methods.clone().map(|counts| counts.branches).sum(),
            instructions: methods.map(|counts| counts.instructions).sum(),
            mutants,
        }
    }
}

impl Grade {
    pub fn new(judged: Judged, mutations: Option<Vec<Mutant>>) -> Grade {
        let classes = judged.classes.iter().filter(|(_, methods)| !methods.is_empty()).map(|(name, methods)| {
            let name = dotted(name);
            let kills = mutations.as_ref().map(|all| Kills::of(all.iter().filter(|mutant| mutant.class == name)));
            ClassGrade { figures: Figures::of(methods.values(), kills), name }
        });
        let methods = judged.classes.values().flat_map(|methods| methods.values());
        Grade {
            passed: judged.count(Status::Passed),
            failed: judged.count(Status::Failed),
            skipped: judged.count(Status::Skipped),
            total: Figures::of(methods, mutations.as_ref().map(|all| Kills::of(all.iter()))),
            classes: classes.collect(),
            tests: judged.tests,
            mutations,
        }
    }
}
