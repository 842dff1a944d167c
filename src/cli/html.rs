//! The flags of the HTML report.

use std::path::PathBuf;

use super::output::print;
use super::progress::Progress;
use crate::error::Result;
use crate::generate::{Monitor, Options, generate, generate_with};
use crate::html::{HtmlOptions, Site};
use crate::report::Report;

#[derive(clap::Args)]
pub struct Html {
    /// Also write the results as web pages, which open from disk
    #[arg(long, value_name = "DIR", help_heading = "HTML report")]
    html: Option<PathBuf>,
    /// Look for the classes' sources in this folder or jar
    #[arg(long, value_name = "PATH", requires = "html", help_heading = "HTML report")]
    sources: Vec<PathBuf>,
    /// Draw walks on these two variables [default: those that move most]
    #[arg(long, value_name = "X,Y", requires = "html", value_parser = axes, help_heading = "HTML report")]
    axes: Option<(String, String)>,
}

/// The pages of a run, which are yet to be written.
pub struct Pages(Option<Site>);

fn axes(text: &str) -> std::result::Result<(String, String), &'static str> {
    match text.split(',').map(str::trim).collect::<Vec<&str>>()[..] {
        [x, y] if !x.is_empty() && !y.is_empty() && x != y => Ok((x.to_owned(), y.to_owned())),
        _ => Err("expected two variables, as in lat,lon"),
    }
}

impl Html {
    pub fn generate(&self, options: &Options, progress: &Progress) -> Result<(Report, Pages)> {
        let Some(folder) = self.html.clone() else { return Ok((generate(options, progress)?, Pages(None))) };
        let axes = self.axes.clone().map(|(x, y)| vec![x, y]).unwrap_or_default();
        let site = Site::new(HtmlOptions { folder, sources: self.sources.clone(), axes })?;
        let report = generate_with(options, progress, Some(&site))?;
        site.warning().iter().for_each(|warning| progress.warn(warning));
        Ok((report, Pages(Some(site))))
    }
}

impl Pages {
    pub fn write(self, options: &Options, report: &Report) -> Result<()> {
        if let Some(site) = self.0 {
            print(&format!("Wrote {}\n", site.write(options, report)?.display()));
        }
        Ok(())
    }
}
