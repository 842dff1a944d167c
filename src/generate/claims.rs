//! Puts the verdicts of a class's searches together, into what can be said of each branch for any caller.

use std::collections::{BTreeMap, BTreeSet};

use driver_gen::Target;
use indexmap::IndexSet;

use crate::proof::{DeadBranch, Prover};
use crate::report::{Basis, VerdictKind};
use crate::search::{CodeUnderTest, Goal, Nearness, Obstacle, SearchResult, Subject, Verdict};

/// How many assumptions or methods a reason names.
const MAX_NAMED: usize = 3;

/// What is said of a branch if no test covers it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub basis: Basis,
    pub verdict: VerdictKind,
    pub reason: String,
    pub assumptions: Vec<String>,
}

impl Claim {
    pub fn new(basis: Basis, verdict: VerdictKind, reason: String) -> Claim {
        Claim { basis, verdict, reason, assumptions: Vec::new() }
    }

    pub fn of_deleted_test() -> Claim {
        Claim::new(Basis::Taken, VerdictKind::NotReached, "you have deleted or renamed its test".to_owned())
    }

    /// Of several claims on one branch, the greatest is reported.
    pub fn precedence(&self) -> impl Ord + '_ {
        (self.basis, self.verdict, &self.reason)
    }
}

/// One search's verdict on a branch.
struct Opinion<'a> {
    target: &'a Target,
    verdict: &'a Verdict,
}

/// By branch, for those that are dead or that a search could reach.
pub fn claims(code: &CodeUnderTest, prover: &Prover, searched: &[(&Subject, &SearchResult)]) -> BTreeMap<u32, Claim> {
    let mut opinions: BTreeMap<u32, Vec<Opinion>> = BTreeMap::new();
    for (subject, result) in searched {
        for (&branch, verdict) in &result.verdicts {
            opinions.entry(branch).or_default().push(Opinion { target: &subject.plan.target, verdict });
        }
    }
    let targets: BTreeSet<u32> = searched.iter().filter_map(|(subject, _)| code.key_of(&subject.plan.target)).collect();
    let mut entries = BTreeMap::new();
    let mut claims = BTreeMap::new();
    for (branch, opinions) in opinions {
        let method = code.map.branches()[branch as usize].method;
        let entries = entries.entry(method).or_insert_with(|| entries_into(code, prover, method, &targets));
        let claim = entries.as_ref().and_then(|entries| for_all_callers(code, entries, &opinions));
        claims.insert(branch, claim.unwrap_or_else(|| nearest_miss(code, method, &opinions)));
    }
    claims.extend(code.dead_branches().iter().map(|(&branch, dead)| (branch, of_dead_branch(dead))));
    // This comes last, so that not even a fault in a proof could have a branch that a run took called infeasible.
    for goal in searched.iter().flat_map(|(_, result)| &result.kept_runs).flat_map(|run| &run.goals) {
        if let Goal::Branch(branch) = *goal {
            let reason = "the runs that took it made no test that passes everywhere".to_owned();
            claims.insert(branch, Claim::new(Basis::Taken, VerdictKind::NotReached, reason));
        }
    }
    claims
}

fn of_dead_branch(dead: &DeadBranch) -> Claim {
    let reason = match dead {
        DeadBranch::Never { reason: Some(reason) } => format!("for any caller, since {reason}"),
        DeadBranch::Never { reason: None } => "for any caller, since its condition never holds".to_owned(),
        DeadBranch::Behind(_) => "for any caller, since it lies behind a branch that is".to_owned(),
    };
    Claim::new(Basis::AllCallers, VerdictKind::Infeasible, reason)
}

/// The methods through which every call of `method` comes: itself, or those of its callers if it is private and not
/// among the `targets`. `None` if a private method has callers that aren't known.
fn entries_into(code: &CodeUnderTest, prover: &Prover, method: u32, targets: &BTreeSet<u32>) -> Option<BTreeSet<u32>> {
    let (mut seen, mut entries) = (IndexSet::from([method]), BTreeSet::new());
    let mut next = 0;
    while let Some(&key) = seen.get_index(next) {
        next += 1;
        let Target { class, index } = code.target(key);
        if !class.methods[index].access.is_private() || targets.contains(&key) {
            entries.insert(key);
            continue;
        }
        for (class, index) in prover.nest(&class).callers_of(&class.name, index)? {
            seen.insert(code.key_of(&Target { class, index }).filter(|&caller| code.knows(caller))?);
        }
    }
    Some(entries).filter(|entries| !entries.is_empty())
}

/// The claim on a branch that the search of each of `entries` has ruled out, if they all have.
fn for_all_callers(code: &CodeUnderTest, entries: &BTreeSet<u32>, opinions: &[Opinion]) -> Option<Claim> {
    let (mut assumptions, mut names, mut restricted) = (IndexSet::new(), IndexSet::new(), IndexSet::new());
    for &entry in entries {
        let opinion = opinions.iter().find(|opinion| code.key_of(opinion.target) == Some(entry))?;
        names.insert(name_of(opinion.target));
        match opinion.verdict {
            Verdict::Unreachable { assumptions: own } => assumptions.extend(own.iter().cloned()),
            Verdict::OutsideRanges { is_whole: true } => _ = restricted.insert(name_of(opinion.target)),
            _ => return None,
        }
    }
    Some(if !restricted.is_empty() {
        Claim::new(Basis::AllCallers, VerdictKind::OutsideRanges, cut_off_by_restrictions(restricted))
    } else if assumptions.is_empty() {
        let reason = format!("for any caller, since no path through {} leads to it", listed(names, "or"));
        Claim::new(Basis::AllCallers, VerdictKind::Infeasible, reason)
    } else {
        let reason = format!("while {}", listed(assumptions.clone(), "and"));
        let assumptions = assumptions.into_iter().collect();
        Claim { assumptions, ..Claim::new(Basis::AllCallers, VerdictKind::NotReached, reason) }
    })
}

/// The claim of the search that came nearest.
fn nearest_miss(code: &CodeUnderTest, method: u32, opinions: &[Opinion]) -> Claim {
    let claim_of = |opinion: &Opinion| match opinion.verdict {
        Verdict::Unreachable { assumptions } => {
            let names = opinions.iter().map(|opinion| name_of(opinion.target)).collect();
            let caveat = if assumptions.is_empty() { "" } else { " in these runs" };
            let (names, callee) = (listed(names, "or"), name_of(&code.target(method)));
            let reason = format!("no path through {names} leads to it{caveat}, but other code can call {callee} too");
            Claim::new(Basis::SomeCallers, VerdictKind::NotReached, reason)
        }
        Verdict::OutsideRanges { .. } => {
            let reason = cut_off_by_restrictions(IndexSet::from([name_of(opinion.target)]));
            Claim::new(Basis::Restrictions, VerdictKind::OutsideRanges, reason)
        }
        Verdict::Blocked(obstacle) => of_obstacle(obstacle),
    };
    let claims = opinions.iter().map(claim_of);
    claims.max_by(|a, b| a.precedence().cmp(&b.precedence())).expect("a branch has an opinion")
}

fn of_obstacle(obstacle: &Obstacle) -> Claim {
    let (basis, verdict) = match obstacle.nearness() {
        Nearness::Unknown => (Basis::Unknown, VerdictKind::NotReached),
        Nearness::Elsewhere => (Basis::Elsewhere, VerdictKind::NotReached),
        Nearness::AtCondition => (Basis::AtCondition, VerdictKind::NotReached),
        Nearness::AtSolver => (Basis::AtSolver, VerdictKind::GaveUp),
        Nearness::Taken => (Basis::Taken, VerdictKind::NotReached),
    };
    Claim::new(basis, verdict, obstacle.to_string())
}

fn cut_off_by_restrictions(names: IndexSet<String>) -> String {
    format!("the restrictions on {} cut off the paths to it", listed(names, "and"))
}

fn name_of(target: &Target) -> String {
    match target.label().split('(').next().unwrap_or_default() {
        // The source has no name for a lambda's method.
        name if name.starts_with("lambda$") => "the lambda".to_owned(),
        name => format!("`{name}`"),
    }
}

/// `a`, `a and b`, `a, b and c`, or `a, b, c and 4 more`.
fn listed(items: IndexSet<String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > MAX_NAMED {
        let more = items.drain(MAX_NAMED..).count();
        items.push(format!("{more} more"));
    }
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}
