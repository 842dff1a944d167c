//! The benchmark programs of polywalk.
