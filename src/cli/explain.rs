//! `polywalk explain`.

use super::generate::Surroundings;
use super::options::Searching;
use super::output::print;
use super::progress::Progress;
use super::{Exit, conclude};
use crate::error::Result;
use crate::explain::{Form, Question, Request, explain};

const EXAMPLES: &str = "Examples:
  polywalk explain 'Geo.java#distance'
  polywalk explain 'Geo.java#distance' --input 3,1.5
  polywalk explain 'a.Geo#distance' --classpath classes --all-paths --concrete lat=0
  polywalk explain 'Geo.java#distance' --dot | dot -Tsvg > paths.svg
  polywalk explain 'Geo.java#distance' --smt | z3 -in";

/// Tell step by step how one method is searched
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// File.java#method or Class#method; an overload is named by its types, as in 'Geo#max(int, int)'
    #[arg(value_name = "CLASS#METHOD", value_parser = method)]
    target: String,
    /// Explain only the run with these arguments, such as 3,1.5,[1,2]
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true, conflicts_with_all = ["all_paths", "strategy"])]
    input: Option<String>,
    /// List every path as feasible, infeasible or unsolved
    #[arg(long, conflicts_with = "strategy")]
    all_paths: bool,
    /// With --all-paths, follow a path for this many decisions
    #[arg(long, value_name = "N", default_value_t = 12, requires = "all_paths", value_parser = clap::value_parser!(u16).range(1..=500))]
    depth: u16,
    /// Hold a parameter at a value, so that it is no variable
    #[arg(long, value_name = "PARAM=VALUE", value_parser = assignment)]
    concrete: Vec<(String, String)>,
    /// Print the path tree for Graphviz instead
    #[arg(long, conflicts_with = "smt")]
    dot: bool,
    /// Print the paths' conditions as SMT-LIB instead
    #[arg(long)]
    smt: bool,
    /// Also tell the steps that gain nothing, and shorten no list
    #[arg(long)]
    full: bool,
    /// Give every digit of inputs and results, as --input does
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    surroundings: Surroundings,
    #[command(flatten)]
    searching: Searching,
}

fn method(text: &str) -> std::result::Result<String, &'static str> {
    match text.rsplit_once('#') {
        Some((class, method)) if !class.is_empty() && !method.is_empty() => Ok(text.to_owned()),
        _ => Err("name one method, as in Foo.java#bar"),
    }
}

fn assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a parameter and its value, as in n=3")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

pub fn run(arguments: Arguments) -> Result<Exit> {
    let config = arguments.surroundings.config()?;
    let mut options = arguments.searching.options(&config)?;
    arguments.surroundings.apply(&mut options, &config);
    options.request.targets = vec![arguments.target];
    let is_exact = arguments.exact || arguments.input.is_some();
    let question = match arguments.input {
        Some(values) => Question::Run(values),
        None if arguments.all_paths => Question::AllPaths(arguments.depth.into()),
        None => Question::Search,
    };
    let form = match (arguments.dot, arguments.smt) {
        (true, _) => Form::Dot,
        (_, true) => Form::Smt,
        _ => Form::Text,
    };
    let request = Request { question, form, held: arguments.concrete, is_full: arguments.full, is_exact };
    let (text, report) = explain(options, &request, &Progress::new())?;
    print(&text);
    conclude(&report, false)
}
