//! The experiments of the three papers.

use clap::ValueEnum;
use java_corpus::Metric;

use super::column::Setting;
use super::{Column, Programs, TableKind, Tool};
use crate::search::StrategyKind;
use crate::solve::SolverKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Preset {
    /// Table 2 of Dinges and Agha, with the tools that they compare
    WalkTools,
    /// Their Table 3: the walk's parameters, one at a time
    WalkParameters,
    /// Tables 3 and 4 of Wang et al., on the special functions of commons-math3
    Wang,
    /// Table II of Dong et al., on the programs that are scored by branches
    Dong,
}

impl Preset {
    pub fn columns(self) -> Vec<Column> {
        use StrategyKind::*;
        let strategies =
            |kinds: &[StrategyKind]| kinds.iter().map(|&kind| Column::new(kind, SolverKind::Walk)).collect();
        match self {
            Preset::WalkTools => {
                [Tool::SpfCw, Tool::SpfMixed, Tool::Jcute, Tool::SpfCoral, Tool::Pex].map(Tool::column).into()
            }
            Preset::WalkParameters => {
                let settings = [Setting::Tabu(0), Setting::Tabu(5), Setting::Bisection(false)].into_iter();
                let settings =
                    settings.chain([10, 75, 300].map(Setting::Iterations)).chain([3, 25, 100].map(Setting::Neighbours));
                let published = Tool::SpfCw.column();
                [published.clone()].into_iter().chain(settings.map(|setting| published.with(setting))).collect()
            }
            Preset::Wang => strategies(&[Greedy2018, CoverNew, RandomState, RandomPath, Dfs, Random]),
            Preset::Dong => strategies(&[Expectation, Shortest, RandomBranch, Residual]),
        }
    }

    pub fn tables(self) -> &'static [TableKind] {
        use TableKind::*;
        match self {
            Preset::WalkTools => &[Coverage, Time, Summary, Unions, Significance],
            Preset::WalkParameters => &[Relative],
            Preset::Wang => &[Progress, Steps, Summary],
            Preset::Dong => &[Runs, Savings],
        }
    }

    pub fn programs(self) -> Programs {
        match self {
            Preset::WalkTools | Preset::WalkParameters => Programs::corpus().without_sequences(),
            Preset::Wang => Programs::special_functions(),
            Preset::Dong => Programs::corpus().without_sequences().with_metric(Metric::Branches),
        }
    }
}
