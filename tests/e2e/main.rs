//! The end-to-end tests, in one binary to save link time. The crate `common` runs the Java tools for them.

mod corpus_witnesses;
mod judge;
