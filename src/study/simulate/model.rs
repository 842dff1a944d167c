//! A Markov chain that stands for a program, and the tree of its paths.

use std::ops::Range;

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::Deserialize;

use crate::search::chain::{State, StateId};

/// A set of states, one bit each.
pub type States = u64;

const FORMAT: u32 = 1;
const MAX_PATHS: usize = 100_000;
const RARE: f64 = 1e-4;

/// States are numbered from 1, which is the start.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transition {
    pub from: u32,
    pub to: u32,
    pub probability: f64,
    /// What it adds to the cost of solving a path, in random tests.
    pub cost: f64,
}

/// A path from the start.
pub struct Path {
    pub last: StateId,
    pub states: States,
    /// The path without its last step.
    pub parent: Option<usize>,
    /// Those one step longer.
    pub children: Range<usize>,
    /// That of its last step.
    pub probability: f64,
    pub cost: f64,
}

pub struct Model {
    pub graph: Vec<State>,
    /// Parents come before their children.
    pub paths: Vec<Path>,
}

impl Model {
    pub fn parse(text: &str) -> Result<Model, String> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct File {
            format: u32,
            transitions: Vec<Transition>,
        }
        let file: File = toml::from_str(text).map_err(|cause| cause.to_string())?;
        if file.format != FORMAT {
            return Err(format!("it has format {}, and this version reads format {FORMAT}", file.format));
        }
        Model::new(&file.transitions)
    }

    pub fn new(transitions: &[Transition]) -> Result<Model, String> {
        let exits = exits(transitions)?;
        let mut paths = vec![Path { last: 0, states: 1, parent: None, children: 0..0, probability: 1.0, cost: 0.0 }];
        let mut next = 0;
        while let Some(&Path { last, states, cost, .. }) = paths.get(next) {
            let first = paths.len();
            for exit in &exits[last as usize] {
                let (last, parent, probability) = (exit.to - 1, Some(next), exit.probability);
                if states & 1 << last != 0 {
                    return Err(format!("state {} is on a cycle. Unroll the loop to a bound.", exit.to));
                }
                let (states, cost) = (states | 1 << last, cost + exit.cost);
                paths.push(Path { last, states, parent, children: 0..0, probability, cost });
            }
            if paths.len() > MAX_PATHS {
                return Err(format!("it has more than {MAX_PATHS} paths"));
            }
            paths[next].children = first..paths.len();
            next += 1;
        }
        let reached = paths.iter().fold(0, |all, path| all | path.states);
        if reached.trailing_ones() < exits.len() as u32 {
            return Err(format!("no path leads from state 1 to state {}", reached.trailing_ones() + 1));
        }
        let state = |exits: &Vec<Transition>| State {
            successors: exits.iter().map(|exit| exit.to - 1).collect(),
            ..State::default()
        };
        Ok(Model { graph: exits.iter().map(state).collect(), paths })
    }

    /// As in section 3.3 of Wang et al.: half of the states branch, some with one rare side, and costs go up to 1,000.
    pub fn random(size: u32, random: &mut Xoshiro256PlusPlus) -> Model {
        let ways: Vec<usize> = (1..size).map(|state| 1 + usize::from(state + 1 < size && random.random())).collect();
        let mut successors: Vec<Vec<u32>> = vec![Vec::new(); ways.len()];
        // Each state gets one way in first, so that all can be reached.
        for state in 2..=size {
            let free: Vec<usize> =
                (0..state as usize - 1).filter(|&from| successors[from].len() < ways[from]).collect();
            successors[free[random.random_range(0..free.len() as u32) as usize]].push(state);
        }
        let mut transitions = Vec::new();
        for ((from, next), &ways) in (1..).zip(&mut successors).zip(&ways) {
            while next.len() < ways {
                next.extend(Some(random.random_range(from + 1..=size)).filter(|to| !next.contains(to)));
            }
            let first = match ways {
                1 => 1.0,
                _ if !random.random_bool(if size <= 5 { 0.8 } else { 0.2 }) => random.random_range(RARE..1.0 - RARE),
                _ if random.random() => RARE,
                _ => 1.0 - RARE,
            };
            for (&to, probability) in next.iter().zip([first, 1.0 - first]) {
                transitions.push(Transition { from, to, probability, cost: random.random_range(1..=1000).into() });
            }
        }
        Model::new(&transitions).expect("a drawn model is valid")
    }

    pub fn all_states(&self) -> States {
        States::MAX >> (States::BITS as usize - self.graph.len())
    }

    /// The path and its prefixes, longest first.
    pub fn prefixes(&self, path: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(path), |&path| self.paths[path].parent)
    }
}

/// The transitions out of each state.
fn exits(transitions: &[Transition]) -> Result<Vec<Vec<Transition>>, String> {
    let mut exits: Vec<Vec<Transition>> = vec![Vec::new()];
    for &transition in transitions {
        let Transition { from, to, probability, cost } = transition;
        let fault = |fault: &str| Err(format!("the transition from {from} to {to} {fault}"));
        if from.min(to) == 0 || from.max(to) > States::BITS {
            return fault("has a state outside 1 to 64");
        }
        if !(1e-100..=1.0).contains(&probability) {
            return fault("needs a probability above 0 and at most 1");
        }
        if !(1e-100..1e100).contains(&cost) {
            return fault("needs a finite cost above 0");
        }
        exits.resize(exits.len().max(from.max(to) as usize), Vec::new());
        if exits[from as usize - 1].iter().any(|known| known.to == to) {
            return fault("is listed twice");
        }
        exits[from as usize - 1].push(transition);
    }
    for (state, exits) in (1..).zip(&mut exits).filter(|(_, exits)| !exits.is_empty()) {
        let sum: f64 = exits.iter().map(|exit| exit.probability).sum();
        if (sum - 1.0).abs() > 1e-6 {
            return Err(format!("the probabilities out of state {state} add up to {sum}, not 1"));
        }
        exits.iter_mut().for_each(|exit| exit.probability /= sum);
    }
    Ok(exits)
}
