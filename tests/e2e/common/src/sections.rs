//! The command line of the programs in `benches/`, whose arguments choose what to measure.

/// The entries that the command line names, or all of them if it names none. An unknown name ends the program.
pub fn chosen<T>(entries: &[T], name_of: impl Fn(&T) -> &str) -> Vec<&T> {
    // Cargo adds `--bench`.
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let names: Vec<&str> = entries.iter().map(&name_of).collect();
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("error: there is no `{unknown}`. Choose among {}.", names.join(", "));
        std::process::exit(2);
    }
    entries.iter().filter(|entry| wanted.is_empty() || wanted.iter().any(|name| name == name_of(entry))).collect()
}

/// Runs each chosen section under a heading with its name.
pub fn run_sections(sections: &[(&str, fn())]) {
    for (name, run) in chosen(sections, |(name, _)| name) {
        println!("\n## {name}\n");
        run();
    }
}
