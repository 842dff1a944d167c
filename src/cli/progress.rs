//! Progress and warnings on standard error, and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Exit;
use crate::generate::Monitor;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn warn(text: &str) {
    eprintln!("warning: {text}");
}

/// Draws only on a terminal.
pub struct Progress {
    bar: ProgressBar,
    /// What is counted, in the plural.
    things: &'static str,
}

impl Progress {
    pub fn new() -> Progress {
        Progress::counting("methods", "ending the search")
    }

    /// `last_act` is what the command does after Ctrl-C.
    pub fn counting(things: &'static str, last_act: &'static str) -> Progress {
        // Without the handler Ctrl-C ends polywalk at once, which loses tests but damages no file.
        let _ = ctrlc::set_handler(move || {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(Exit::Interrupted as i32);
            }
            eprintln!("\nInterrupted: {last_act}. Press Ctrl-C again to quit at once.");
        });
        let bar = ProgressBar::new_spinner();
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Progress { bar, things }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

impl Monitor for Progress {
    fn status(&self, text: &str) {
        self.bar.set_message(text.to_owned());
    }

    fn warn(&self, text: &str) {
        self.bar.suspend(|| warn(text));
    }

    fn start(&self, methods: usize) {
        self.bar.set_length(self.bar.position() + methods as u64);
        self.bar.set_style(
            ProgressStyle::with_template(&format!(
                "{{spinner}} {{bar:30}} {{pos}}/{{len}} {}, {{elapsed}}",
                self.things
            ))
            .expect("the template is valid"),
        );
    }

    fn method_done(&self) {
        self.bar.inc(1);
    }

    fn interrupted(&self) -> &AtomicBool {
        &INTERRUPTED
    }
}
