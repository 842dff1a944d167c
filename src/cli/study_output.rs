//! The tables and files that a study ends in, whether it ran here or was merged.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::output::{check_is_ours, contents, foreign, print, write_json, write_marked};
use crate::error::{Result, bad_input};
use crate::study::{self, Analysis, Design, Results, Sheet, TableKind};

const USUAL_TABLES: [TableKind; 3] = [TableKind::Coverage, TableKind::Summary, TableKind::Significance];

#[derive(clap::Args)]
pub struct StudyFiles {
    /// Write one row for each run
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    csv: Option<PathBuf>,
    /// Write SVG plots of coverage over time
    #[arg(long, value_name = "DIR", help_heading = "Output")]
    plots: Option<PathBuf>,
    #[command(flatten)]
    documents: Documents,
}

impl StudyFiles {
    /// The first of these flags that was given.
    pub fn first_flag(&self) -> Option<&'static str> {
        let Documents { markdown, latex } = &self.documents;
        let flags = [("--csv", &self.csv), ("--plots", &self.plots), ("--markdown", markdown), ("--latex", latex)];
        flags.into_iter().find_map(|(flag, path)| path.as_ref().map(|_| flag))
    }

    /// Refuses, before the work begins, what is someone else's.
    pub fn check(&self) -> Result<()> {
        self.documents.check()?;
        self.csv.iter().try_for_each(|path| check_is_ours(path, study::CSV_HEADER))?;
        match self.plots.as_deref().filter(|folder| folder.exists() && !folder.is_dir()) {
            Some(file) => Err(bad_input!("--plots takes a folder, and {} is none", file.display())),
            None => Ok(()),
        }
    }

    /// Prints the `chosen` tables, or the usual ones if there are none, and writes the files.
    pub fn present(&self, design: &Design, results: &Results, chosen: &[TableKind], json: Option<&Path>) -> Result<()> {
        let analysis = Analysis::new(design, results);
        let sheets = |usual: &[TableKind]| -> Vec<Sheet> {
            let kinds = if chosen.is_empty() { usual } else { chosen };
            kinds.iter().flat_map(|&kind| analysis.sheets(kind)).collect()
        };
        print(&study::terminal(&sheets(&USUAL_TABLES)));
        let mut stored = serde_json::json!(results);
        stored["comparisons"] = serde_json::json!(analysis.comparisons());
        write_json(json, &stored)?;
        self.documents.write(&sheets(TableKind::value_variants()))?;
        if let Some(path) = &self.csv {
            let rows: String = analysis.all_runs().map(|run| run.csv_row() + "\n").collect();
            write_marked(path, study::CSV_HEADER, &format!("{}\n{rows}", study::CSV_HEADER))?;
        }
        let Some(folder) = &self.plots else { return Ok(()) };
        study::plots(&analysis)
            .iter()
            .try_for_each(|(name, svg)| write_marked(&folder.join(name), study::SVG_START, svg))
    }
}

#[derive(clap::Args)]
pub struct Documents {
    /// Write the tables as Markdown
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    markdown: Option<PathBuf>,
    /// Write the tables as LaTeX
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    latex: Option<PathBuf>,
}

impl Documents {
    pub fn check(&self) -> Result<()> {
        self.markdown.iter().try_for_each(|path| check_is_ours(path, study::MARKDOWN_START))?;
        self.latex.iter().try_for_each(|path| check_is_ours(path, study::LATEX_START))
    }

    pub fn write(&self, sheets: &[Sheet]) -> Result<()> {
        self.markdown
            .iter()
            .try_for_each(|path| write_marked(path, study::MARKDOWN_START, &study::markdown(sheets)))?;
        self.latex.iter().try_for_each(|path| write_marked(path, study::LATEX_START, &study::latex(sheets)))
    }
}

/// The results that writing to `path` would replace.
pub fn stored_results(path: &Path) -> Result<Option<Results>> {
    let bytes = Some(contents(path)?).filter(|bytes| !bytes.is_empty());
    bytes.map(|bytes| serde_json::from_slice(&bytes).map_err(|_| foreign(path))).transpose()
}
