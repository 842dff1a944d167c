//! The end-to-end tests, in one binary to save link time. The crate `common` runs the Java tools for them.

mod compiling;
mod corpus;
mod corpus_witnesses;
mod docs;
mod drivers;
mod explain;
mod findings;
mod formats;
mod growth;
mod html;
mod inputs;
mod judge;
mod needles;
mod pitfalls;
mod portable;
mod product;
mod proofs;
mod refusals;
mod repository;
mod sandbox;
mod score;
mod shards;
mod studies;
mod toolchain;
mod verdicts;
