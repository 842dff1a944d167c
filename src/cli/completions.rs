//! `polywalk completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::output::print;
use super::{Cli, Exit};

const EXAMPLES: &str = "Examples:
  source <(polywalk completions bash)
  polywalk completions zsh > ~/.zfunc/_polywalk
  polywalk completions fish > ~/.config/fish/completions/polywalk.fish";

/// Print the script that completes polywalk's commands in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    shell: Shell,
}

pub fn run(arguments: Arguments) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Cli::command(), "polywalk", &mut script);
    print(&String::from_utf8_lossy(&script));
    Exit::Done
}
