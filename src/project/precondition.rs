//! Reads preconditions such as `lo < hi && abs(x) <= 2 * y`.

use jvm_interp::{Num, Op, Relation};

use crate::search::{Precondition, Term};

const RELATIONS: [(&str, Relation); 6] = [
    ("==", Relation::Eq),
    ("!=", Relation::Ne),
    ("<=", Relation::Le),
    (">=", Relation::Ge),
    ("<", Relation::Lt),
    (">", Relation::Gt),
];

type Operator = (&'static str, fn(Num) -> Op);

/// By precedence, loosest first.
const OPERATORS: [&[Operator]; 2] =
    [&[("+", Op::Add), ("-", Op::Sub)], &[("*", Op::Mul), ("/", Op::Div), ("%", Op::Rem)]];
const FUNCTIONS: [(Operator, usize); 3] = [(("abs", Op::Abs), 1), (("min", Op::Min), 2), (("max", Op::Max), 2)];
/// Bounds the depth of a term too, which is folded by recursion.
const MAX_LENGTH: usize = 500;

/// The comparisons that `&&` joins. `a < b < c` is two of them.
pub fn parse(text: &str) -> Result<Vec<Precondition>, String> {
    if text.len() > MAX_LENGTH {
        return Err(format!("a precondition is longer than {MAX_LENGTH} characters: split it"));
    }
    let mut parser = Parser(text);
    parser.conjunction().map_err(|wanted| match parser.0.trim() {
        "" => format!("in `{text}`: expected {wanted} at the end"),
        rest => format!("in `{text}`: expected {wanted} at `{rest}`"),
    })
}

/// An error says what was expected.
struct Parser<'a>(&'a str);

impl Parser<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, token: &'static str) -> Result<(), String> {
        if self.eat(token) { Ok(()) } else { Err(format!("`{token}`")) }
    }

    fn conjunction(&mut self) -> Result<Vec<Precondition>, String> {
        let mut conditions = Vec::new();
        while conditions.is_empty() || self.eat("&&") {
            let (count, mut left) = (conditions.len(), self.term(0)?);
            while let Some((_, relation)) = RELATIONS.into_iter().find(|(token, _)| self.eat(token)) {
                let right = self.term(0)?;
                conditions.push(Precondition { left: std::mem::replace(&mut left, right.clone()), relation, right });
            }
            if conditions.len() == count {
                return Err("a comparison such as `<` or `==`".to_owned());
            }
        }
        if self.0.trim().is_empty() { Ok(conditions) } else { Err("`&&` or the end".to_owned()) }
    }

    fn term(&mut self, level: usize) -> Result<Term, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut term = self.term(level + 1)?;
        while let Some(&(_, op)) = operators.iter().find(|(token, _)| self.eat(token)) {
            term = Term::Apply(op, vec![term, self.term(level + 1)?]);
        }
        Ok(term)
    }

    fn operand(&mut self) -> Result<Term, String> {
        if self.eat("-") {
            return Ok(Term::Apply(Op::Neg, vec![self.operand()?]));
        }
        if self.eat("(") {
            let inner = self.term(0)?;
            return self.expect(")").map(|()| inner);
        }
        let word = self.word();
        if word.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
            return word.parse().map(Term::Number).map_err(|_| format!("a number in place of `{word}`"));
        }
        match FUNCTIONS.into_iter().find(|((name, _), _)| *name == word.trim_start_matches("Math.") && self.eat("(")) {
            Some(((_, op), arity)) => {
                let ends = (1..=arity).map(|position| if position < arity { "," } else { ")" });
                let operands = ends.map(|end| self.term(0).and_then(|operand| self.expect(end).map(|()| operand)));
                Ok(Term::Apply(op, operands.collect::<Result<_, _>>()?))
            }
            None if word.is_empty() => Err("a parameter or a number".to_owned()),
            None => Ok(Term::Parameter(word)),
        }
    }

    fn word(&mut self) -> String {
        self.0 = self.0.trim_start();
        let mut word = String::new();
        for letter in self.0.chars() {
            let is_exponent_sign = matches!(letter, '+' | '-')
                && word.ends_with(['e', 'E'])
                && word.starts_with(|first: char| first.is_ascii_digit());
            if !(letter.is_alphanumeric() || matches!(letter, '_' | '$' | '.') || is_exponent_sign) {
                break;
            }
            word.push(letter);
        }
        self.0 = &self.0[word.len()..];
        word
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_and_conjunctions_become_comparisons() {
        let conditions = parse("0 <= lo < hi && Math.abs(x - 1e-3) != -2 * (y + 1)").unwrap();
        assert_eq!(
            conditions.iter().map(|condition| condition.relation).collect::<Vec<_>>(),
            [Relation::Le, Relation::Lt, Relation::Ne]
        );
        assert!(matches!(&conditions[1].left, Term::Parameter(name) if name == "lo"));
    }

    #[test]
    fn a_mistake_is_pointed_at() {
        assert_eq!(parse("a < b || c").unwrap_err(), "in `a < b || c`: expected `&&` or the end at `|| c`");
        assert_eq!(parse("a <").unwrap_err(), "in `a <`: expected a parameter or a number at the end");
        assert_eq!(parse("a = b").unwrap_err(), "in `a = b`: expected a comparison such as `<` or `==` at `= b`");
    }
}
