//! Measures the ratios of docs/performance.md, and prints them as its tables. Arguments choose sections by name.

mod commands;
mod growth;
mod inner_loops;
mod jazzer;
mod measure;
mod race;
mod subjects;

use std::process::ExitCode;

const SECTIONS: [(&str, fn()); 9] = [
    ("kernels", inner_loops::kernels),
    ("shadows", inner_loops::shadows),
    ("walk", inner_loops::walk),
    ("small", commands::small_class),
    ("corpus", commands::corpus),
    ("jobs", commands::jobs),
    ("growth", growth::tenfold),
    ("memory", growth::whole_library),
    ("jazzer", race::run),
];

fn main() -> ExitCode {
    // Cargo adds `--bench`.
    let chosen: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let names = SECTIONS.map(|(name, _)| name);
    if let Some(unknown) = chosen.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("error: there is no section `{unknown}`. The sections are {}.", names.join(", "));
        return ExitCode::from(2);
    }
    for (name, run) in SECTIONS {
        if chosen.is_empty() || chosen.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            run();
        }
    }
    ExitCode::SUCCESS
}
