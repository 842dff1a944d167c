//! The strategy for mutants: it shares the work between solving for a kill, other paths, and random tests.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Candidate, Choice, Destination, Progress, Strategy, View};
use crate::search::tuning::SHARES_FOR_MUTANTS;

#[derive(Clone, Copy, Default)]
enum Step {
    /// A path on which a mutant is infected, or makes a difference.
    #[default]
    Kill,
    /// Another way from a run that reached a mutant. Its effect may only show there.
    Detour,
    RandomTest,
}

#[derive(Default)]
pub struct Killing {
    candidates: Vec<Candidate>,
    /// For kills and for detours: the cost and the index of each candidate, the cheapest first.
    queues: [BinaryHeap<Reverse<(u64, usize)>>; 2],
    /// By step.
    work: [u64; 3],
    last: Step,
}

impl Killing {
    fn next_of(&mut self, step: Step, view: &View) -> Option<Choice> {
        let queue = match step {
            Step::RandomTest => return (!view.is_random_spent).then_some(Choice::RandomTest),
            Step::Detour if view.is_random_spent => return None,
            _ => &mut self.queues[step as usize],
        };
        let is_open = |candidate: &Candidate| match candidate.destination {
            Destination::ValueGoal(index) => {
                view.open_value_goals[index as usize] && candidate.effort <= view.max_effort
            }
            _ => true,
        };
        let candidates = std::iter::from_fn(|| queue.pop()).map(|Reverse((_, index))| self.candidates[index]);
        candidates.into_iter().find(is_open).map(Choice::Solve)
    }
}

impl Strategy for Killing {
    fn offer(&mut self, candidate: Candidate) {
        let step = match candidate.destination {
            Destination::ValueGoal(_) => Step::Kill,
            _ if candidate.effort == 0 && candidate.progress > Progress::None => Step::Detour,
            _ => return,
        };
        self.queues[step as usize].push(Reverse((candidate.cost as u64, self.candidates.len())));
        self.candidates.push(candidate);
    }

    fn choose(&mut self, view: &View) -> Option<Choice> {
        let mut steps = [Step::Kill, Step::Detour, Step::RandomTest];
        steps.sort_by_key(|&step| self.work[step as usize] / SHARES_FOR_MUTANTS[step as usize]);
        steps.into_iter().find_map(|step| {
            self.last = step;
            self.next_of(step, view)
        })
    }

    fn learn(&mut self, work: u64) {
        self.work[self.last as usize] += work;
    }
}
