//! What is compared: a strategy, a solver and its parameters.

use std::str::FromStr;

use clap::ValueEnum;

use crate::report::name_of;
use crate::search::StrategyKind;
use crate::solve::{SolverKind, SolverOptions};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Tool {
    /// greedy, with walk
    Polywalk,
    /// dfs, with walk-2014
    SpfCw,
    /// dfs, with coral
    SpfCoral,
    /// dfs, with mixed
    SpfMixed,
    /// random-branch, with jcute
    Jcute,
    /// fitness, with z3
    Pex,
}

/// Its name says all that is in it, so that stored runs can be found by name.
#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub strategy: StrategyKind,
    pub solver: SolverOptions,
}

impl Tool {
    pub fn column(self) -> Column {
        let (strategy, solver) = match self {
            Tool::Polywalk => (StrategyKind::Greedy, SolverKind::Walk),
            Tool::SpfCw => (StrategyKind::Dfs, SolverKind::Walk2014),
            Tool::SpfCoral => (StrategyKind::Dfs, SolverKind::Coral),
            Tool::SpfMixed => (StrategyKind::Dfs, SolverKind::Mixed),
            Tool::Jcute => (StrategyKind::RandomBranch, SolverKind::Jcute),
            Tool::Pex => (StrategyKind::Fitness, SolverKind::Z3),
        };
        Column { name: name_of(&self), ..Column::new(strategy, solver) }
    }
}

/// What a table of tools is read against: chance alone, and the published walk under polywalk's strategy.
pub fn controls() -> [Column; 2] {
    [Column::new(StrategyKind::Random, SolverKind::Walk), Column::new(StrategyKind::Greedy, SolverKind::Walk2014)]
}

impl Column {
    pub fn new(strategy: StrategyKind, kind: SolverKind) -> Column {
        let name = match kind {
            SolverKind::Walk => name_of(&strategy),
            _ => format!("{}/{}", name_of(&strategy), name_of(&kind)),
        };
        Column { name, strategy, solver: SolverOptions { kind, ..SolverOptions::default() } }
    }

    pub fn with(&self, setting: Setting) -> Column {
        let mut solver = self.solver.clone();
        let label = match setting {
            Setting::Iterations(count) => {
                solver.iterations = count;
                format!("iterations={count}")
            }
            Setting::Neighbours(count) => {
                solver.neighbours = count;
                format!("neighbours={count}")
            }
            Setting::Tabu(steps) => {
                solver.tabu = Some(steps);
                format!("tabu={steps}")
            }
            Setting::Bisection(is_on) => {
                solver.bisection = is_on;
                format!("bisection={}", if is_on { "on" } else { "off" })
            }
        };
        Column { name: format!("{} {label}", self.name), solver, strategy: self.strategy }
    }

    fn has_published_walk(&self) -> bool {
        matches!(self.solver.kind, SolverKind::Walk2014 | SolverKind::CoralThenWalk2014 | SolverKind::Z3ThenWalk2014)
    }
}

/// A parameter of the published walk.
#[derive(Clone, Copy, Debug)]
pub enum Setting {
    Iterations(u32),
    Neighbours(u32),
    Tabu(u32),
    Bisection(bool),
}

/// The values to try for one parameter.
#[derive(Clone, Debug)]
pub struct Variation(Vec<Setting>);

impl FromStr for Variation {
    type Err = String;

    fn from_str(text: &str) -> Result<Variation, String> {
        let (name, values) =
            text.split_once('=').ok_or("expected a parameter and its values, as in iterations=10,75")?;
        let setting = |value: &str| {
            let number = |least: u32, most: u32| {
                let number = value.trim().parse().ok().filter(|number| (least..=most).contains(number));
                number.ok_or_else(|| format!("{name} goes from {least} to {most}, so `{value}` won't do"))
            };
            match (name, value.trim()) {
                ("iterations", _) => number(1, 1_000_000).map(Setting::Iterations),
                ("neighbours", _) => number(1, 10_000).map(Setting::Neighbours),
                ("tabu", _) => number(0, 1_000_000).map(Setting::Tabu),
                ("bisection", value @ ("on" | "off")) => Ok(Setting::Bisection(value == "on")),
                ("bisection", _) => Err("bisection is on or off".to_owned()),
                _ => Err("the parameters are iterations, neighbours, tabu and bisection".to_owned()),
            }
        };
        values.split(',').map(setting).collect::<Result<_, _>>().map(Variation)
    }
}

/// The tools, and then strategies × solvers, all of that × each variation that applies.
pub fn columns(
    tools: &[Tool],
    strategies: &[StrategyKind],
    solvers: &[SolverKind],
    variations: &[Variation],
) -> Result<Vec<Column>, String> {
    let mut columns: Vec<Column> = tools.iter().map(|tool| tool.column()).collect();
    if !strategies.is_empty() || !solvers.is_empty() {
        let strategies = if strategies.is_empty() { &[StrategyKind::Greedy] } else { strategies };
        let solvers = if solvers.is_empty() { &[SolverKind::Walk] } else { solvers };
        columns.extend(
            strategies.iter().flat_map(|&strategy| solvers.iter().map(move |&kind| Column::new(strategy, kind))),
        );
    }
    if !variations.is_empty() && !columns.iter().any(Column::has_published_walk) {
        return Err(
            "--vary sets parameters of walk-2014, so name spf-cw in --tools, or walk-2014 in --solvers".to_owned()
        );
    }
    for Variation(settings) in variations {
        let vary = |column: Column| match column.has_published_walk() {
            true => settings.iter().map(|&setting| column.with(setting)).collect(),
            false => vec![column],
        };
        columns = columns.into_iter().flat_map(vary).collect();
    }
    let mut names = indexmap::IndexSet::new();
    columns.retain(|column| names.insert(column.name.clone()));
    Ok(columns)
}

#[cfg(test)]
mod tests {
    use indexmap::IndexMap;

    use super::*;
    use crate::search::Policy;

    /// Each field of the policy, with its value as baselines.md words it.
    fn fields(strategy: StrategyKind, solver: SolverKind) -> Vec<(String, String)> {
        let policy = format!("{:?}", Policy::new(strategy, solver));
        let field = |(name, value): (&str, &str)| {
            let value = value.replace("true", "yes").replace("false", "no").replace("Some(", "").replace(')', "");
            (name.to_owned(), value.to_lowercase())
        };
        let list = policy.trim_start_matches("Policy { ").trim_end_matches(" }");
        list.split(", ").filter_map(|part| part.split_once(": ")).map(field).collect()
    }

    /// A field's usual value for the strategies, and then the strategies or solvers that have another.
    fn cell(field: usize, strategies: &[StrategyKind]) -> String {
        let solvers = SolverKind::value_variants();
        let mut cases: IndexMap<String, Vec<(StrategyKind, SolverKind)>> = IndexMap::new();
        for case in strategies.iter().flat_map(|&strategy| solvers.iter().map(move |&solver| (strategy, solver))) {
            cases.entry(fields(case.0, case.1).remove(field).1).or_default().push(case);
        }
        cases.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
        let exceptions = cases.iter().skip(1).map(|(value, cases)| {
            let always = |strategy: &&StrategyKind| solvers.iter().all(|&solver| cases.contains(&(**strategy, solver)));
            let with_any =
                |solver: &&SolverKind| strategies.iter().all(|&strategy| cases.contains(&(strategy, **solver)));
            let names =
                strategies.iter().filter(always).map(name_of).chain(solvers.iter().filter(with_any).map(name_of));
            format!("; {value} with `{}`", names.collect::<Vec<String>>().join("`, `"))
        });
        cases.keys().take(1).cloned().chain(exceptions).collect()
    }

    #[test]
    fn the_docs_say_what_each_baseline_gets() {
        let (own, others): (Vec<StrategyKind>, Vec<StrategyKind>) =
            StrategyKind::value_variants().iter().partition(|&&strategy| strategy == StrategyKind::Greedy);
        for (field, (name, _)) in fields(StrategyKind::Greedy, SolverKind::Walk).into_iter().enumerate() {
            let row = format!("| `{name}` | {} | {} |", cell(field, &own), cell(field, &others));
            assert!(include_str!("../../docs/baselines.md").contains(&row), "docs/baselines.md needs the row {row}");
        }
    }
}
