//! The report as static pages, with no script. docs/html-report.md describes them.
//!
//! Pages are written with `maud`, which escapes all text.

mod bytecode;
mod code;
mod folder;
mod highlight;
mod index;
mod layout;
mod plot;
mod search;
mod sources;
mod tests_page;
mod walk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use driver_gen::Framework;

use crate::coverage::CoverageMap;
use crate::error::Result;
use crate::explain::Words;
use crate::generate::{Options, SearchListener};
use crate::host::Module;
use crate::project::TargetClass;
use crate::report::Report;
use crate::runner::RunContext;
use crate::search::{Gain, Journal, JournalOptions, Subject, Task};
use crate::suite::Suite;
use sources::Sources;
use tests_page::TestLink;

/// Enough to have a walk to show where none gains anything.
const IDLE_STEPS: usize = 40;

#[derive(Clone, Debug, Default)]
pub struct HtmlOptions {
    pub folder: PathBuf,
    /// Folders and jars in which to look for sources first.
    pub sources: Vec<PathBuf>,
    /// The variables on which walks are drawn.
    pub axes: Vec<String>,
}

/// Gathers the pages as a run goes, so that no search's journal outlives it.
pub struct Site {
    options: HtmlOptions,
    gathered: Mutex<Gathered>,
    finished: Mutex<Vec<Finished>>,
}

/// A module, or a whole run outside a project.
struct Finished {
    module: Option<Module>,
    report: Report,
    gathered: Gathered,
}

#[derive(Default)]
struct Gathered {
    /// By file name.
    pages: BTreeMap<String, String>,
    map: Option<Arc<CoverageMap>>,
    class_path: Vec<PathBuf>,
    /// By branch.
    tests: BTreeMap<u32, TestLink>,
    /// By branch, the soonest that any search got to it.
    gains: BTreeMap<u32, Gain>,
    /// The searches' pages by their method's key, with whether they have a walk.
    searches: BTreeMap<u32, (String, bool)>,
    has_found_axes: bool,
}

impl Site {
    /// Refuses, before the work begins, a folder in which the report would replace someone else's files.
    pub fn new(options: HtmlOptions) -> Result<Site> {
        folder::check(&options.folder)?;
        sources::check(&options.sources)?;
        Ok(Site { options, gathered: Mutex::default(), finished: Mutex::default() })
    }

    fn gathered(&self) -> MutexGuard<'_, Gathered> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn parts(&self) -> MutexGuard<'_, Vec<Finished>> {
        self.finished.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn warning(&self) -> Option<String> {
        let axes = &self.options.axes;
        (!axes.is_empty() && !self.parts().iter().any(|finished| finished.gathered.has_found_axes))
            .then(|| format!("no walk has both {}, so other variables are drawn", axes.join(" and ")))
    }

    /// Writes the pages, and gives the path of the first. Each of several modules has its own below that.
    pub fn write(self, run: &Options, report: &Report) -> Result<PathBuf> {
        let (mut finished, top) = (std::mem::take(&mut *self.parts()), &self.options.folder);
        if finished.len() <= 1 {
            let (module, gathered) = finished.pop().map(|only| (only.module, only.gathered)).unwrap_or_default();
            self.write_pages(top, (run, report), module.as_ref(), gathered)?;
        } else {
            let mut folders = Vec::new();
            for Finished { module, report, gathered } in finished {
                let name = Path::new("modules").join(module.as_ref().map(Module::label).unwrap_or_default());
                self.write_pages(&top.join(&name), (run, &report), module.as_ref(), gathered)?;
                folders.push(name);
            }
            folder::write(top, &index::of_modules(report, &folders), &BTreeMap::new())?;
        }
        Ok(top.join(folder::INDEX))
    }

    fn write_pages(
        &self,
        folder: &Path,
        (run, report): (&Options, &Report),
        module: Option<&Module>,
        mut gathered: Gathered,
    ) -> Result<()> {
        let map = gathered.map.clone().unwrap_or_else(|| Arc::new(CoverageMap::new(&[])));
        let sources = Sources::new(&self.options.sources, run, module, &gathered.class_path);
        let listings = code::Listings::new(&map, report, &gathered);
        let (index, code) = (index::page(report, &gathered, &listings), listings.pages(&sources));
        gathered.pages.extend(code);
        folder::write(folder, &index, &gathered.pages)
    }
}

impl SearchListener for Site {
    fn finished(&self, module: Option<&Module>, report: &Report) {
        let gathered = std::mem::take(&mut *self.gathered());
        self.parts().push(Finished { module: module.cloned(), report: report.clone(), gathered });
    }

    fn prepare(&self, subject: &mut Subject) -> Result<()> {
        subject.journal = Some(JournalOptions { task: Task::Cover, idle_steps: IDLE_STEPS });
        Ok(())
    }

    fn searched(&self, target_class: &TargetClass, subject: &Subject, journal: &Journal) {
        let key = subject.code.key_of(&subject.plan.target).filter(|_| journal.paths.len() > 1);
        let page = key.map(|key| {
            let words = Words::new(&target_class.scope, subject, journal);
            let walks = walk::choose(&words, &self.options.axes);
            let has_axes = walks.iter().any(|walk| walk.has_axes(&self.options.axes));
            (key, search::page(&words, key, &walks), !walks.is_empty(), has_axes)
        });
        let mut gathered = self.gathered();
        for &gain in &journal.gains {
            let known = gathered.gains.entry(gain.branch).or_insert(gain);
            *known = std::cmp::min_by_key(*known, gain, |gain| (gain.work, gain.is_by_solving));
        }
        if let Some((key, page, has_walk, has_axes)) = page {
            let member = subject.plan.target.member();
            let name = layout::file_name("search", &format!("{}.{}{}", member.class, member.name, member.descriptor));
            gathered.searches.insert(key, (name.clone(), has_walk));
            gathered.pages.insert(name, page);
            gathered.has_found_axes |= has_axes;
        }
    }

    fn tested(&self, context: &RunContext, target_class: &TargetClass, suite: &Suite, framework: Framework) {
        let (page, links) =
            (tests_page::page(target_class, suite, framework), tests_page::links(context, target_class, suite));
        let mut gathered = self.gathered();
        gathered.map = Some(context.map.clone());
        gathered.class_path = context.class_path.entries().to_vec();
        if !suite.tests.is_empty() {
            gathered.pages.insert(tests_page::name(&target_class.top_level.name), page);
        }
        for (branch, link) in links {
            if gathered.tests.get(&branch).is_none_or(|known| link < *known) {
                gathered.tests.insert(branch, link);
            }
        }
    }
}
