//! Why a command could not do its work.

use std::path::Path;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Bad usage or input. The message gives the cause and the remedy.
    #[error("{0}")]
    Input(String),
    /// A fault of polywalk's.
    #[error("{0}")]
    Fault(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// `action` is a verb, such as "read".
    pub fn io(action: &str, path: &Path, cause: &std::io::Error) -> Error {
        Error::Input(format!("cannot {action} {}: {cause}", path.display()))
    }
}

impl From<jvm_interp::LoadError> for Error {
    fn from(error: jvm_interp::LoadError) -> Error {
        Error::Input(error.to_string())
    }
}

/// Shorthand for an [`Error::Input`] with a formatted message.
macro_rules! bad_input {
    ($($argument:tt)*) => { $crate::error::Error::Input(format!($($argument)*)) };
}
pub(crate) use bad_input;
