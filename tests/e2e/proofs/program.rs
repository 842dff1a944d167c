//! Random Java classes with all that a false proof could lean on.
//!
//! A line has at most one decision, which stands between `«` and `»`, or between `‹` and `›` for a switch.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;

const PRIVATE_METHODS: usize = 3;
const SMALL_METHODS: usize = 8;
const PARAMETERS: &str = "int a, int b, long c, double x";

// In these forms, `#I`, `#L` and `#D` are smaller expressions of type `int`, `long` and `double`, and `#K` is a literal.
const INT_FORMS: &str = "(#I + #I); (#I - #K); (#I * #K); (#I / #I); (#I % 10); (#I & 7); (#I & #I); (#I | #K); \
    (#I ^ #I); (#I << 2); (#I >> #I); (#I >>> 28); (byte) #I; (char) #I; (int) #L; (int) #D; Math.abs(#I); \
    Math.max(#I, #K); Math.min(#I, #K); Long.bitCount(#L); TABLE[#I & 3]; TABLE[#I]; bounded(#I)";
const LONG_FORMS: &str = "(#L + #L); (#L * #K); (#L & 255); (#L % #L); (#L >>> 60); (#L << #I); (long) #I; \
    Math.round(#D); Math.max(#L, #K); Double.doubleToLongBits(#D)";
const DOUBLE_FORMS: &str = "(#D + #D); (#D * #D); (#D / #D); (#D % 3); (x - x); (x * x); (double) #I; (double) (float) #D; \
    Math.abs(#D); Math.sqrt(#D); Math.min(#D, #K); Math.floor(#D); Math.sin(#D); Math.exp(#D); Math.pow(#D, #I)";
const SHARED_STATE: &str =
    "open; setting; FIXED; TABLE[1]; TABLE.length; Nested.LATE; (int) Integer.getInteger(\"level\", 3)";
const LITERALS: &str = "0; 0; 1; 2; 3; 7; 8; 10; 100; 255; 1000; -1; -128; Integer.MAX_VALUE";

/// The source of a class called `name`.
pub fn program(name: &str, seed: u64) -> String {
    let random = Random::seed_from_u64(seed);
    let mut writer = Writer { random, ints: Vec::new(), flags: Vec::new(), first_callee: 0, variables: 0 };
    writer.class(name)
}

struct Writer {
    random: Random,
    /// The `int` expressions that are in scope, besides the shared state.
    ints: Vec<String>,
    flags: Vec<String>,
    /// A private method calls only later ones, so that every call ends.
    first_callee: usize,
    variables: usize,
}

impl Writer {
    fn pick<'a>(&mut self, choices: &'a str) -> &'a str {
        choices.split("; ").collect::<Vec<_>>().choose(&mut self.random).unwrap()
    }

    fn fresh(&mut self) -> String {
        self.variables += 1;
        format!("v{}", self.variables)
    }

    /// Replaces each placeholder by an expression of at most this depth.
    fn fill(&mut self, form: &str, depth: u32) -> String {
        let mut pieces = form.split('#');
        let first = pieces.next().unwrap().to_owned();
        pieces.fold(first, |text, piece| text + &self.expression(&piece[..1], depth) + &piece[1..])
    }

    fn expression(&mut self, ty: &str, depth: u32) -> String {
        let forms = match (ty, self.random.random_range(0..=depth)) {
            ("K", _) => return format!("({})", self.pick(LITERALS)),
            ("I", 0) if self.random.random_ratio(1, 5) => SHARED_STATE,
            ("I", 0) => return self.ints.choose(&mut self.random).unwrap().clone(),
            ("L", 0) => "c",
            ("D", 0) => "x",
            ("I", _) => INT_FORMS,
            ("L", _) => LONG_FORMS,
            _ => DOUBLE_FORMS,
        };
        let form = self.pick(forms);
        self.fill(form, depth.saturating_sub(1))
    }

    /// The statements that a decision needs before it, and the decision.
    fn decision(&mut self) -> (String, String) {
        let (v, relation) = (self.fresh(), self.pick("==; !=; <; <=; >; >="));
        let (before, test) = match self.random.random_range(0..12) {
            0 | 1 if !self.flags.is_empty() => (String::new(), self.flags.choose(&mut self.random).unwrap().clone()),
            0..=3 => {
                (String::new(), format!("{} {relation} {}", self.pick("a; b; r; c; x"), self.pick("#K; #K; #K; a")))
            }
            4 => {
                let boxed = self.fill("(int) #I", 1);
                (format!("Integer {v} = {boxed}, {v}b = {boxed};\n"), format!("{v} == {v}b"))
            }
            5 if self.random.random() => (format!("boolean {v} = Thread.currentThread().isInterrupted();\n"), v),
            _ => {
                let (ty, value) = self.pick("int #I; int #I; int #I; long #L; double #D").split_once(' ').unwrap();
                (format!("{ty} {v} = {value};\n"), format!("{v} {relation} #K"))
            }
        };
        (self.fill(&before, 2), format!("«{}»", self.fill(&test, 0)))
    }

    fn private_call(&mut self) -> String {
        let callee = self.random.random_range(self.first_callee..PRIVATE_METHODS);
        let [a, b] = [(); 2].map(|()| self.pick("#K; #K; #I & 7; #I % 10"));
        let (c, x) = (self.pick("#K; #I"), self.pick("#K; #K; #I / 2.0"));
        self.fill(&format!("hidden{callee}({a}, {b}, {c}, {x})"), 0)
    }

    fn block(&mut self, depth: u32) -> String {
        let (ints, flags) = (self.ints.len(), self.flags.len());
        let count = if depth == 2 { 3 } else { 1 };
        let statements: String = (0..count).map(|_| self.statement(depth)).collect();
        self.ints.truncate(ints);
        self.flags.truncate(flags);
        format!("{{\n{statements}r ^= {};\n}}", self.random.random_range(0..4))
    }

    fn statement(&mut self, depth: u32) -> String {
        let v = self.fresh();
        match self.random.random_range(if depth == 0 { 0..4 } else { 2..14 }) {
            0..=2 => {
                let form = self.pick("r = #I; r += #K; r++; a = #I; b = #K; c = #L; x = #D");
                self.fill(form, 2) + ";\n"
            }
            3 if self.first_callee < PRIVATE_METHODS => format!("r = {};\n", self.private_call()),
            3 | 4 => {
                let (before, test) = self.decision();
                self.flags.push(v.clone());
                format!("{before}boolean {v} = {test};\n")
            }
            5 => {
                let (bound, step) = (self.pick("#I & 7; 10; 100"), self.pick("1; 1; 2; 3"));
                let bound = self.fill(bound, 0);
                self.ints.push(v.clone());
                let body = self.block(depth - 1);
                self.ints.retain(|name| *name != v);
                format!("for (int {v} = 0, {v}n = {bound}; «{v} < {v}n»; {v} += {step}) {body}\n")
            }
            6 => format!("try {} catch (RuntimeException {v}) {}\n", self.block(depth - 1), self.block(depth - 1)),
            7 => {
                let selector = self.pick("#I & 1; #I & 3; #I % 3; #I");
                let [zero, one, two, other] = [(); 4].map(|()| self.block(0));
                let cases = format!("case 0: {zero} break; case 1: {one} break; case 2: {two} break; default: {other}");
                format!("int {v} = {};\nswitch (‹{v}›) {{\n{cases}\n}}\n", self.fill(selector, 1))
            }
            8 => {
                let (before, test) = self.decision();
                format!("{before}if ({test}) {};\n", self.pick("return r; throw new IllegalStateException()"))
            }
            _ => {
                let (before, test) = self.decision();
                format!("{before}if ({test}) {} else {}\n", self.block(depth - 1), self.block(depth - 1))
            }
        }
    }

    fn method(&mut self, head: &str, ints: &str) -> String {
        self.ints = ints.split("; ").map(str::to_owned).collect();
        format!("{head} {{\nint r = 0;\n{}\nreturn r;\n}}\n", self.block(2))
    }

    /// A method with so few paths that the search tries them all.
    fn small_method(&mut self, number: usize) -> String {
        let is_static = self.random.random_ratio(3, 4);
        let (modifier, state) = if is_static { ("static", SHARED_STATE) } else { ("", "size; count; hook()") };
        self.ints = vec![self.pick(state).to_owned()];
        let (before, test) = self.decision();
        let body = self.fill(&format!("int r = #I;\n{before}return {test} ? r : 1;"), 0);
        format!("public {modifier} int small{number}({PARAMETERS}) {{\n{body}\n}}\n")
    }

    /// The members that change state, and the less obvious callers of the private methods.
    fn support(&mut self, name: &str) -> String {
        self.ints = vec!["a".to_owned()];
        let [first, second, third, fourth] = [(); 4].map(|()| self.private_call());
        let early = if self.random.random_ratio(1, 3) { "instance(a, 0, 0, 0);" } else { "" };
        let [size, bounded] = [(); 2].map(|()| self.pick("Math.max(a, 1); a & 7; a | 1; Math.min(a, 100); #K"));
        let reference = self.pick("a -> a; a -> spread(a); NAME::spread").replace("NAME", name);
        let members = format!(
            "public static int open = #K;
            private static int setting = #K;
            static final int FIXED = Math.max(#K, #K);
            private static final int[] TABLE = {{#K, #K, #K, #K}};
            private final int size;
            private int count = #K;
            static {{ int a = #K; try {{ {first}; }} catch (RuntimeException e) {{ a++; }} }}
            public {name}(int a) {{ {early} size = {size}; }}
            public static void set(int v) {{ setting = v; }}
            public static void put(int i, int v) {{ TABLE[i & 3] = v; }}
            public void add(int v) {{ count += v; }}
            public int hook() {{ return #K; }}
            static int bounded(int a) {{ return {bounded}; }}
            private static int spread(int a) {{ return «a == 1000» ? 1 : 0; }}
            public static int once() {{ return spread(#K); }}
            public static java.util.function.IntUnaryOperator reference() {{ return {reference}; }}
            public static java.util.function.IntUnaryOperator lambda() {{ return a -> {second}; }}
            public static class Nested {{
                static {{ int a = #K; try {{ {third}; }} catch (RuntimeException e) {{ a++; }} }}
                static final int LATE = Math.max(#K, 1);
                public static int call(int a) {{ return {fourth}; }}
            }}\n"
        );
        self.fill(&members, 0)
    }

    fn class(&mut self, name: &str) -> String {
        let mut members = self.support(name);
        members += &self.method(&format!("public static int first({PARAMETERS})"), "a; b; r");
        members += &self.method(&format!("public static int array({PARAMETERS}, int[] xs)"), "a; r; xs.length; xs[b]");
        members += &self.method(&format!("public int instance({PARAMETERS})"), "a; r; size; size; count; hook()");
        members.extend((0..SMALL_METHODS).map(|number| self.small_method(number)));
        for number in 0..PRIVATE_METHODS {
            self.first_callee = number + 1;
            members += &self.method(&format!("private static int hidden{number}({PARAMETERS})"), "a; b; r");
        }
        format!("@SuppressWarnings({{\"cast\", \"divzero\", \"this-escape\"}})\npublic class {name} {{\n{members}}}\n")
    }
}
