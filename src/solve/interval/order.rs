//! Refutes conditions whose comparisons form a cycle, such as `a < b`, `b <= c` and `c <= a`.
//! Ranges would shrink by one value in each sweep there.

use jvm_interp::{Num, Op, Relation};
use rustc_hash::FxHashMap;

use super::Range;
use crate::solve::number::limits;
use crate::solve::problem::{Goal, Problem, Slot, Term};
use crate::solve::slice::Groups;

/// Whether the goals make two terms equal that must differ. `ranges` has been narrowed by those goals.
pub fn has_contradictory_order(problem: &Problem, ranges: &[Range]) -> bool {
    let mut order = Order { ranges, at_most: Vec::new(), unequal: Vec::new() };
    for goal in problem.goals.iter().filter(|goal| !ranges[goal.left].is_point() && !ranges[goal.right].is_point()) {
        order.relate(goal.left, goal.comparison.relation, goal.right);
    }
    for &slot in &problem.computed {
        if let Term::Apply(op, [a, b, _]) = problem.terms[slot as Slot] {
            order.relate_operands(op, slot as Slot, a as Slot, b as Slot);
        }
    }
    order.relate_congruent_terms(problem);
    if order.unequal.is_empty() || order.at_most.len() < 2 {
        return false;
    }
    let cycles = strong_components(ranges.len(), &order.at_most);
    order.unequal.iter().any(|&(a, b)| cycles[a] == cycles[b])
}

struct Order<'a> {
    ranges: &'a [Range],
    at_most: Vec<(Slot, Slot)>,
    unequal: Vec<(Slot, Slot)>,
}

impl Order<'_> {
    fn relate(&mut self, a: Slot, relation: Relation, b: Slot) {
        if self.ranges[a].nan || self.ranges[b].nan {
            return;
        }
        if matches!(relation, Relation::Lt | Relation::Le | Relation::Eq) {
            self.at_most.push((a, b));
        }
        if matches!(relation, Relation::Gt | Relation::Ge | Relation::Eq) {
            self.at_most.push((b, a));
        }
        if matches!(relation, Relation::Lt | Relation::Gt | Relation::Ne) {
            self.unequal.push((a, b));
        }
    }

    /// Makes terms equal that apply one operator to equal operands, as `f(a)` and `f(b)` are after `a == b`.
    fn relate_congruent_terms(&mut self, problem: &Problem) {
        let mut groups = Groups::new(problem.terms.len());
        let ranges = self.ranges;
        // The two zeros are equal, yet operators tell them apart.
        let is_identity = |goal: &&Goal| {
            let (num, range) = (goal.comparison.num, ranges[goal.left]);
            let may_be_zero = num.is_floating() && range.low <= 0 && range.high >= -1;
            goal.comparison.relation == Relation::Eq && !may_be_zero && !range.is_point()
        };
        if problem.goals.iter().filter(is_identity).map(|goal| groups.join(goal.left, goal.right)).count() == 0 {
            return;
        }
        let mut seen = FxHashMap::default();
        for slot in problem.computed.iter().map(|&slot| slot as Slot) {
            let Term::Apply(op, operands) = problem.terms[slot] else { continue };
            let identity = operands.map(|operand| match ranges[operand as Slot] {
                range if range.is_point() => Err(range.low),
                _ => Ok(groups.find(operand as Slot)),
            });
            let twin = *seen.entry((op, identity)).or_insert(slot);
            // Two NaNs may have different payloads.
            if twin != slot && !ranges[slot].nan {
                groups.join(twin, slot);
                self.relate(twin, Relation::Eq, slot);
            }
        }
    }

    /// Adds what an operator says of the order of its operands and its result.
    fn relate_operands(&mut self, op: Op, result: Slot, a: Slot, b: Slot) {
        let num = op.operand(0);
        match op {
            Op::Min(_) => [a, b].into_iter().for_each(|operand| self.relate(result, Relation::Le, operand)),
            Op::Max(_) => [a, b].into_iter().for_each(|operand| self.relate(result, Relation::Ge, operand)),
            Op::Ceil | Op::Abs(Num::Float | Num::Double) => self.relate(result, Relation::Ge, a),
            Op::Floor => self.relate(result, Relation::Le, a),
            Op::CompareNanLess(_) | Op::CompareNanGreater(_) => self.relate_by_sign(a, b, result, Num::Int, true),
            Op::Add(_) if self.is_monotone(op, a, b) => {
                self.relate_by_sign(result, a, b, num, !num.is_floating());
                self.relate_by_sign(result, b, a, num, !num.is_floating());
            }
            // Thanks to subnormals, a difference is zero only between equal numbers.
            Op::Sub(_) if self.is_monotone(op, a, b) => {
                self.relate_by_sign(a, b, result, num, true);
                self.relate_by_sign(a, result, b, num, !num.is_floating());
            }
            _ => {}
        }
    }

    /// Relates `a` to `b` as `sign` relates to zero. Unless that is exact, they may also be equal.
    fn relate_by_sign(&mut self, a: Slot, b: Slot, sign: Slot, num: Num, is_exact: bool) {
        let [low, high] = self.ranges[sign].reals(num);
        let relation = match () {
            _ if self.ranges[sign].nan => return,
            _ if low > 0.0 && is_exact => Relation::Gt,
            _ if high < 0.0 && is_exact => Relation::Lt,
            _ if low == 0.0 && high == 0.0 => Relation::Eq,
            _ if low >= 0.0 => Relation::Ge,
            _ if high <= 0.0 => Relation::Le,
            _ => return,
        };
        self.relate(a, relation, b);
    }

    /// Whether a sum or a difference can't wrap.
    fn is_monotone(&self, op: Op, a: Slot, b: Slot) -> bool {
        let (a, b, (least, greatest)) = (self.ranges[a], self.ranges[b], limits(op.result()));
        let ends = match op {
            Op::Add(_) => [a.low.checked_add(b.low), a.high.checked_add(b.high)],
            _ => [a.low.checked_sub(b.high), a.high.checked_sub(b.low)],
        };
        op.result().is_floating() || ends.iter().all(|end| end.is_some_and(|end| (least..=greatest).contains(&end)))
    }
}

/// For each vertex, a representative of the vertices that share a cycle with it (Kosaraju's algorithm).
fn strong_components(vertices: usize, edges: &[(Slot, Slot)]) -> Vec<Slot> {
    let mut finished = Vec::new();
    let mut forward = Adjacency::new(vertices, edges.iter().copied());
    for &(root, _) in edges {
        forward.explore(root, |vertex| finished.push(vertex));
    }
    let mut components: Vec<Slot> = (0..vertices).collect();
    let mut backward = Adjacency::new(vertices, edges.iter().map(|&(from, to)| (to, from)));
    for &root in finished.iter().rev() {
        backward.explore(root, |vertex| components[vertex] = root);
    }
    components
}

/// A graph as linked lists of edges, which a search uses up.
struct Adjacency {
    first: Vec<Option<usize>>,
    edges: Vec<(Slot, Option<usize>)>,
    is_seen: Vec<bool>,
    stack: Vec<Slot>,
}

impl Adjacency {
    fn new(vertices: usize, edges: impl Iterator<Item = (Slot, Slot)>) -> Adjacency {
        let mut first = vec![None; vertices];
        let edges = edges.enumerate().map(|(edge, (from, to))| (to, first[from].replace(edge))).collect();
        Adjacency { first, edges, is_seen: vec![false; vertices], stack: Vec::new() }
    }

    /// Finishes each new vertex that `root` reaches, after those that it reaches itself.
    fn explore(&mut self, root: Slot, mut finish: impl FnMut(Slot)) {
        self.visit(root);
        while let Some(&vertex) = self.stack.last() {
            if let Some(edge) = self.first[vertex] {
                self.first[vertex] = self.edges[edge].1;
                self.visit(self.edges[edge].0);
            } else {
                finish(vertex);
                self.stack.pop();
            }
        }
    }

    fn visit(&mut self, vertex: Slot) {
        if !std::mem::replace(&mut self.is_seen[vertex], true) {
            self.stack.push(vertex);
        }
    }
}
