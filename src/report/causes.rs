//! Tells the uncovered branches that are blocked from those that only lie behind them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Uncovered, VerdictKind};

/// What a verdict rests on. Where searches differ on a branch, the last of these that any of them has is reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    #[default]
    NoSearch,
    /// No run got to its condition, and nothing shows why.
    Unknown,
    /// The methods that were searched don't lead to it, but others may.
    SomeCallers,
    /// No run got to its condition, for a known reason.
    Elsewhere,
    AtCondition,
    Restrictions,
    /// The solver gave up on a path to it.
    AtSolver,
    /// Every way to it was examined.
    AllCallers,
    Taken,
}

/// An uncovered branch, with what it takes to merge shards and to find its cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenBranch {
    /// Its position in its method.
    pub branch: u32,
    /// Whether a search gave the verdict.
    pub searched: bool,
    #[serde(default)]
    pub basis: Basis,
    /// The first reports of format 1 lack it.
    #[serde(default)]
    pub flow: Option<BranchFlow>,
    #[serde(flatten)]
    pub uncovered: Uncovered,
}

/// Where a branch is in the control flow of its class. Branches go by their positions in the class.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BranchFlow {
    pub position: u32,
    /// A run takes one of these before it gets to the branch's condition. There are none if it need not.
    pub guards: Vec<u32>,
}

/// A class's uncovered branches, each linked to the branch that is the cause of it.
pub fn with_causes(open: Vec<OpenBranch>) -> Vec<Uncovered> {
    let causes = find_causes(&open);
    let mut uncovered: Vec<Uncovered> = open.iter().map(|open| open.uncovered.clone()).collect();
    for (index, cause) in causes.into_iter().enumerate() {
        let Some(cause) = cause else { continue };
        uncovered[cause].consequences += 1;
        uncovered[index].cause = Some(cause);
        if open[index].basis < Basis::AtCondition && open[cause].basis >= Basis::AtCondition {
            let place = uncovered[cause]
                .line
                .map_or("an uncovered branch".to_owned(), |line| format!("the branch at line {line}"));
            uncovered[index].reason = format!("it lies behind {place}");
        }
    }
    uncovered
}

/// For each branch, the index of its cause, which has none itself.
fn find_causes(open: &[OpenBranch]) -> Vec<Option<usize>> {
    let flows = || open.iter().enumerate().filter_map(|(index, open)| Some((index, open.flow.as_ref()?)));
    let by_position: BTreeMap<u32, usize> = flows().map(|(index, flow)| (flow.position, index)).collect();
    // A branch follows from its guards if they are all uncovered too.
    let mut followers: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    let mut is_blocked = vec![true; open.len()];
    for (index, flow) in flows() {
        let guards: Option<Vec<usize>> = flow.guards.iter().map(|guard| by_position.get(guard).copied()).collect();
        let guards = guards.filter(|guards| guards.iter().any(|&guard| follows_from(&open[index], &open[guard])));
        is_blocked[index] = guards.is_none();
        guards.into_iter().flatten().for_each(|guard| followers.entry(guard).or_default().push(index));
    }
    let mut causes = vec![None; open.len()];
    let mut previous: Option<usize> = None;
    for blocked in (0..open.len()).filter(|&index| is_blocked[index]) {
        causes[blocked] = previous.filter(|&previous| has_same_obstacle(&open[previous], &open[blocked]));
        let cause = causes[blocked].unwrap_or(blocked);
        let mut pending = vec![blocked];
        while let Some(guard) = pending.pop() {
            for &follower in followers.get(&guard).into_iter().flatten() {
                if causes[follower].is_none() && follows_from(&open[follower], &open[guard]) {
                    causes[follower] = Some(cause);
                    pending.push(follower);
                }
            }
        }
        previous = Some(cause);
    }
    causes
}

/// Whether there is no more to say of a branch than of its guard. A proof of its own is more.
fn follows_from(branch: &OpenBranch, guard: &OpenBranch) -> bool {
    let (own, other) = (branch.uncovered.verdict, guard.uncovered.verdict);
    match branch.basis {
        Basis::NoSearch | Basis::Unknown | Basis::SomeCallers | Basis::Elsewhere => true,
        Basis::AllCallers => own == other || own != VerdictKind::Infeasible,
        _ => false,
    }
}

/// Whether no run got to either of two branches of one method, for one reason.
fn has_same_obstacle(first: &OpenBranch, second: &OpenBranch) -> bool {
    let is_unreached = |open: &OpenBranch| {
        open.flow.is_some() && matches!(open.basis, Basis::NoSearch | Basis::Unknown | Basis::Elsewhere)
    };
    let (a, b) = (&first.uncovered, &second.uncovered);
    is_unreached(first) && is_unreached(second) && (&a.method, &a.reason) == (&b.method, &b.reason)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(position: u32, guards: &[u32], basis: Basis, verdict: VerdictKind) -> OpenBranch {
        let uncovered = Uncovered {
            method: "m".to_owned(),
            line: Some(position),
            condition: None,
            verdict,
            reason: format!("{basis:?}"),
            assumptions: Vec::new(),
            cause: None,
            consequences: 0,
        };
        OpenBranch {
            branch: position,
            searched: true,
            basis,
            flow: Some(BranchFlow { position, guards: guards.to_vec() }),
            uncovered,
        }
    }

    fn links(open: Vec<OpenBranch>) -> Vec<(Option<usize>, usize)> {
        with_causes(open).iter().map(|branch| (branch.cause, branch.consequences)).collect()
    }

    fn unreached(position: u32, guards: &[u32]) -> OpenBranch {
        open(position, guards, Basis::Elsewhere, VerdictKind::NotReached)
    }

    #[test]
    fn a_loop_behind_a_blocked_branch_follows_from_it() {
        let blocked = open(1, &[], Basis::AtSolver, VerdictKind::GaveUp);
        let all = vec![blocked, unreached(2, &[1, 4]), unreached(3, &[1, 4]), unreached(4, &[2])];
        assert_eq!(links(all.clone()), [(None, 3), (Some(0), 0), (Some(0), 0), (Some(0), 0)]);
        assert_eq!(with_causes(all)[3].reason, "it lies behind the branch at line 1");
    }

    #[test]
    fn a_branch_with_a_covered_guard_or_a_proof_of_its_own_is_no_consequence() {
        let blocked = open(1, &[], Basis::AtSolver, VerdictKind::GaveUp);
        let dead = open(5, &[1], Basis::AllCallers, VerdictKind::Infeasible);
        assert_eq!(links(vec![blocked, unreached(2, &[0, 1]), dead]), [(None, 0); 3]);
    }

    #[test]
    fn a_method_that_no_run_entered_has_one_cause() {
        assert_eq!(
            links(vec![unreached(0, &[]), unreached(1, &[]), unreached(2, &[1])]),
            [(None, 2), (Some(0), 0), (Some(0), 0)]
        );
    }
}
