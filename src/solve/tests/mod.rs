mod baselines;
mod benchmark;
mod cases;
mod fitting;
mod oracle;
mod planted;
mod soundness;
mod terms;
