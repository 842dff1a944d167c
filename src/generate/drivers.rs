//! What the drivers of other tools add to a job: the options of `.jpf` files, and the classes that their tests need.

use super::{Job, Monitor, Options};
use crate::error::Result;
use crate::project::Project;
use crate::solve::SolverOptions;

impl Options {
    /// Reads the `.jpf` files among the targets. Their solver keys count where the options are the usual ones.
    pub fn read_jpf_files(&mut self, monitor: &dyn Monitor) -> Result<()> {
        fn either<T: PartialEq>(own: T, usual: T, of_files: T) -> T {
            if own == usual { of_files } else { own }
        }
        let (files, warnings) = self.request.read_jpf_files()?;
        warnings.iter().for_each(|warning| monitor.warn(warning));
        let (own, usual) = (&self.search.solver, SolverOptions::default());
        self.search.solver = SolverOptions {
            kind: either(own.kind, usual.kind, files.kind),
            iterations: either(own.iterations, usual.iterations, files.iterations),
            neighbours: either(own.neighbours, usual.neighbours, files.neighbours),
            bisection: own.bisection && files.bisection,
            tabu: own.tabu,
            ..files
        };
        Ok(())
    }
}

/// A file that is there already is left alone, since it may be the user's.
pub(super) fn write_stand_ins(job: &Job, project: &Project) -> Result<()> {
    for (name, source) in &project.stand_ins {
        let path = job.out.join(name);
        match std::fs::read(&path) {
            Err(_) if !path.exists() => job.output.write(vec![(path, source.clone().into_bytes())])?,
            Ok(bytes) if String::from_utf8_lossy(&bytes).replace("\r\n", "\n") == *source => {}
            _ => job.monitor.warn(&format!(
                "{} is not the version that the tests need, and is left alone. Delete it to get that version.",
                path.display()
            )),
        }
    }
    Ok(())
}
