//! When a run's files are written: as they are ready, all at its end, or not at all.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use crate::error::Result;
use crate::host::write_together;

type File = (PathBuf, Vec<u8>);

pub enum Output {
    AtOnce,
    /// In a project, so that a run that fails or is interrupted leaves it as it was.
    AtTheEnd(Mutex<Vec<File>>),
    Never,
}

impl Output {
    pub fn write(&self, files: Vec<File>) -> Result<()> {
        match self {
            Output::AtOnce => return write_together(&files),
            Output::AtTheEnd(pending) => pending.lock().unwrap_or_else(PoisonError::into_inner).extend(files),
            Output::Never => {}
        }
        Ok(())
    }

    /// Tells whether the files are on the disk now.
    pub fn finish(self, is_interrupted: bool) -> Result<bool> {
        match self {
            Output::AtOnce => Ok(true),
            Output::AtTheEnd(pending) if !is_interrupted => {
                write_together(&pending.into_inner().unwrap_or_else(PoisonError::into_inner)).map(|()| true)
            }
            Output::AtTheEnd(_) | Output::Never => Ok(false),
        }
    }
}
