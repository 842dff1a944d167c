//! Runs a JVM with other people's code in it, which may hang, print without end or start more processes.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::javac::with_utf8_file_names;

const LOG: &str = "log.txt";
/// Only the log's end is ever read, so it starts again at this size.
const MAX_LOG_SIZE: u64 = 4 << 20;

/// Runs a command in `folder`, whatever its exit code. Tells whether it ended by itself within the limit.
pub fn ends_within(limit: Duration, command: &mut Command, folder: &Path) -> io::Result<bool> {
    let log = File::options().create(true).append(true).open(folder.join(LOG))?;
    let clear_log = || File::create(folder.join(LOG)).map(drop);
    clear_log()?;
    command.current_dir(folder).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?);
    let (mut child, start) = (with_utf8_file_names(command).spawn()?, Instant::now());
    while child.try_wait()?.is_none() {
        if start.elapsed() > limit {
            return kill_with_descendants(&mut child).map(|()| false);
        }
        if log.metadata()?.len() > MAX_LOG_SIZE {
            clear_log()?;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(true)
}

/// The last lines that the latest command in `folder` wrote to its standard error.
pub fn end_of_log(folder: &Path) -> String {
    let log = String::from_utf8_lossy(&fs::read(folder.join(LOG)).unwrap_or_default()).into_owned();
    let lines: Vec<&str> = log.lines().collect();
    lines[lines.len().saturating_sub(20)..].join("\n")
}

/// PIT runs tests in JVMs of its own. A process group would hold them too, but Ctrl-C would then miss them all.
fn kill_with_descendants(child: &mut Child) -> io::Result<()> {
    let mut system = System::new();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
    child.kill()?;
    let mut parents = vec![Pid::from_u32(child.id())];
    while let Some(parent) = parents.pop() {
        for process in system.processes().values().filter(|process| process.parent() == Some(parent)) {
            process.kill();
            parents.push(process.pid());
        }
    }
    child.wait().map(drop)
}
