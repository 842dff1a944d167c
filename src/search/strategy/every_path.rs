//! Solves every candidate in turn, whatever it may cover.

use std::collections::VecDeque;

use super::{Candidate, Choice, Destination, Strategy, View};

const MAX_EFFORT: u32 = 2;

#[derive(Default)]
pub struct EveryPath(VecDeque<Candidate>);

impl Strategy for EveryPath {
    fn offer(&mut self, candidate: Candidate) {
        if candidate.effort <= MAX_EFFORT && !matches!(candidate.destination, Destination::ValueGoal(_)) {
            self.0.push_back(candidate);
        }
    }

    fn choose(&mut self, _view: &View) -> Option<Choice> {
        self.0.pop_front().map(Choice::Solve)
    }

    fn learn(&mut self, _work: u64) {}
}
