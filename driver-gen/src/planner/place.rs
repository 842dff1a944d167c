//! Where in an input a value goes.

use jvm_interp::Prim;

use crate::plan::Variable;

/// Objects nest this deep.
const MAX_DEPTH: usize = 6;

#[derive(Clone, Default)]
pub(crate) struct Place {
    pub name: String,
    /// How many objects it is inside of.
    pub depth: usize,
    /// How many arrays and lists it is inside of.
    pub nesting: usize,
    /// Its position, if it is an item or a call of a sequence.
    pub index: Option<u32>,
    /// The parameter of the target that it is a part of.
    pub parameter: Option<usize>,
    pub is_receiver: bool,
    /// The classes of the objects that it helps to make, outermost first.
    pub making: Vec<String>,
    /// The classes of the objects that are there by then.
    pub around: Vec<String>,
}

impl Place {
    pub fn top(name: &str) -> Place {
        Place { name: name.to_owned(), ..Place::default() }
    }

    pub fn receiver(name: &str) -> Place {
        Place { is_receiver: true, ..Place::top(name) }
    }

    pub fn is_top(&self) -> bool {
        self.depth + self.nesting == 0
    }

    /// How many levels of objects there may be from here down.
    pub fn levels_left(&self) -> usize {
        MAX_DEPTH.saturating_sub(self.depth + self.nesting.min(1))
    }

    pub fn part(&self, name: &str) -> Place {
        Place {
            name: format!("{}.{name}", self.name),
            depth: self.depth + 1,
            index: None,
            is_receiver: false,
            ..self.clone()
        }
    }

    pub fn item(&self, index: u32) -> Place {
        Place { name: format!("{}[{index}]", self.name), nesting: self.nesting + 1, index: Some(index), ..self.clone() }
    }

    /// What a test calls a variable that holds the value. It is no name for an item, which is named for its class.
    pub fn own_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn variable(&self, prim: Prim) -> Variable {
        Variable::value(self.name.clone(), prim, self.parameter)
    }
}
