//! Finds out whether a run's result depends on which classes were initialised before it.
//!
//! While the log is on, each instruction that names one of the user's classes is resolved anew in every run and every
//! static initialiser. That shows which classes and static fields each of them uses, at no cost to the inner loop.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Interpreter;
use crate::link::inst::Opcode;
use crate::link::{ClassId, Initialisation};
use crate::outcome::SharedState;
use crate::shadow::{Shadow, Slot};

/// When static initialisers run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Initialisers {
    /// A run that needs one is undone, and starts again after it.
    #[default]
    BetweenRuns,
    /// The same, with a log for [`Interpreter::shared_state`].
    Logged,
    /// Where a JVM would run them, with the log. Nothing can be undone, so the interpreter is good for one run.
    InPlace,
}

/// What a run or one initialiser did, apart from the initialisers that it set off.
#[derive(Default)]
struct Entry {
    classes: FxHashSet<ClassId>,
    /// The static fields that it read or wrote, by cell, each with its class.
    fields: FxHashMap<u32, ClassId>,
    /// Its effect depends on when it runs, or it changes what others see.
    is_order_dependent: bool,
    /// It sets off an initialiser that needs it in turn, and that could have started first.
    is_in_cycle: bool,
    prints: bool,
}

#[derive(Default)]
pub(crate) struct InitialiserLog {
    pub mode: Initialisers,
    run: Entry,
    by_class: FxHashMap<ClassId, Entry>,
    /// The user's classes that are being initialised, outermost first.
    open: Vec<ClassId>,
    /// The instructions to resolve anew.
    resolved: Vec<u32>,
    /// The static fields that one class of a cycle used while their own was still being initialised.
    used_early: FxHashSet<u32>,
    /// The static fields that the initialiser of another class has changed.
    changed_from_outside: FxHashSet<u32>,
}

impl InitialiserLog {
    fn current(&mut self) -> &mut Entry {
        match self.open.last() {
            Some(&class) => self.by_class.entry(class).or_default(),
            None => &mut self.run,
        }
    }

    pub fn note_printing(&mut self) {
        self.current().prints = true;
    }
}

/// Keeping the log.
impl<S: Shadow> Interpreter<S> {
    fn is_logged(&self, class: ClassId) -> bool {
        self.initialisers.mode != Initialisers::BetweenRuns && self.program.class(class).is_users()
    }

    pub(crate) fn log_start_of_run(&mut self) {
        self.initialisers.run = Entry::default();
        self.resolve_anew();
    }

    fn resolve_anew(&mut self) {
        for pc in self.initialisers.resolved.drain(..) {
            self.program.code[pc as usize].opcode = Opcode::Resolve;
        }
    }

    /// The present instruction has been resolved to a member of the class.
    pub(crate) fn log_resolution(&mut self, class: ClassId) {
        if self.is_logged(class) {
            self.initialisers.resolved.push(self.at.pc);
        }
    }

    pub(crate) fn log_class_use(&mut self, class: ClassId) {
        if !self.is_logged(class) {
            return;
        }
        self.initialisers.current().classes.insert(class);
        let mut since_its_start = self.initialisers.open.iter().skip_while(|&&open| open != class).skip(1);
        if since_its_start.any(|&other| self.can_be_used_first(other)) {
            self.initialisers.by_class.entry(class).or_default().is_in_cycle = true;
        }
    }

    /// Only the code around an anonymous or private class can use it.
    fn can_be_used_first(&self, class: ClassId) -> bool {
        let nesting = self.program.class(class).file.as_ref().and_then(|file| file.nesting.as_ref());
        nesting.is_none_or(|nesting| nesting.outer.is_some() && !nesting.access.is_private())
    }

    pub(crate) fn log_field_use(&mut self, class: ClassId, cell: u32) {
        if !self.is_logged(class) {
            return;
        }
        let log = &mut self.initialisers;
        log.current().fields.insert(cell, class);
        let is_early = log.open.contains(&class) && log.open.last() != Some(&class);
        if is_early && log.by_class.get(&class).is_some_and(|entry| entry.is_in_cycle) {
            log.used_early.insert(cell);
        }
    }

    pub(crate) fn log_start_of_initialiser(&mut self, class: ClassId) {
        if self.is_logged(class) {
            self.log_changes(class);
            self.initialisers.open.push(class);
        }
    }

    /// A JVM throws one error when an initialiser fails, and another when its class is used again.
    pub(crate) fn log_end_of_initialiser(&mut self, class: ClassId, has_failed: bool) {
        if self.is_logged(class) {
            self.log_changes(class);
            self.initialisers.current().is_order_dependent |= has_failed;
            self.initialisers.open.pop();
        }
    }

    /// Before and after the initialiser of `class`, credits what has changed to the one that was running.
    fn log_changes(&mut self, class: ClassId) {
        if !self.has_work_to_do(class) {
            return;
        }
        if !self.initialisers.open.is_empty() {
            let is_shared = |owner, cell| match self.program.class(owner).initialisation {
                Initialisation::Running(_) => self.initialisers.used_early.contains(&cell),
                _ => true,
            };
            let changed: Vec<_> =
                self.changed_fields(is_shared).iter().map(|field| (field.class, field.cell)).collect();
            let log = &mut self.initialisers;
            for (owner, cell) in changed {
                if log.open.contains(&owner) {
                    log.by_class.entry(owner).or_default().is_order_dependent = true;
                } else {
                    log.current().is_order_dependent = true;
                    log.changed_from_outside.insert(cell);
                }
            }
        }
        self.commit();
        self.meter.forget_state();
        self.resolve_anew();
    }
}

/// Reading the log.
impl<S: Shadow> Interpreter<S> {
    /// What the current or last run shares with other runs in one JVM. It needs the log of [`Initialisers`].
    pub fn shared_state(&self) -> SharedState {
        let log = &self.initialisers;
        let initialisers = self.initialisers_of_run();
        let written: FxHashSet<u32> = self.written_fields().iter().map(|field| field.cell).collect();
        let is_changed = |cell: &u32| log.changed_from_outside.contains(cell);
        // An initialiser comes before every change to the fields of its own class.
        let is_order_dependent = |&(class, entry): &(ClassId, &Entry)| {
            let mut of_others = entry.fields.iter().filter(|(_, owner)| **owner != class);
            entry.is_order_dependent || of_others.any(|(cell, _)| is_changed(cell) || written.contains(cell))
        };
        SharedState {
            is_order_dependent: log.run.fields.keys().any(is_changed) || initialisers.iter().any(is_order_dependent),
            has_initialiser_cycle: initialisers.iter().any(|(_, entry)| entry.is_in_cycle),
            has_printing_initialiser: initialisers.iter().any(|(_, entry)| entry.prints),
            writes_statics: !written.is_empty(),
        }
    }

    /// Whether one of these objects, or a static field that the run used, keeps `System.out` for later.
    /// What is printed that way passes by a stream that is put in its place.
    pub fn keeps_standard_output(&self, objects: &[Slot<S::Tag>]) -> bool {
        let entries = self.initialisers_of_run().into_iter().map(|(_, entry)| entry).chain([&self.initialisers.run]);
        let statics = entries.flat_map(|entry| &entry.fields).filter_map(|(&cell, &class)| self.object_in(class, cell));
        let (stream, mut dead_ends) = (FxHashSet::from_iter([self.console.standard_output]), FxHashSet::default());
        objects.iter().map(|object| object.bits).chain(statics).any(|root| self.reaches(root, &stream, &mut dead_ends))
    }

    /// The initialisers that the run would set off in a new JVM.
    fn initialisers_of_run(&self) -> Vec<(ClassId, &Entry)> {
        let mut pending: Vec<ClassId> = self.initialisers.run.classes.iter().copied().collect();
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(class) = pending.pop() {
            if seen.insert(class) {
                pending.extend(self.prerequisites(class));
                if let Some(entry) = self.initialisers.by_class.get(&class) {
                    pending.extend(&entry.classes);
                    found.push((class, entry));
                }
            }
        }
        found
    }
}
