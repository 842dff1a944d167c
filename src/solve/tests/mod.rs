mod benchmark;
mod cases;
mod planted;
mod soundness;
mod terms;
