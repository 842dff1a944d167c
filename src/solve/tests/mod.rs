mod baselines;
mod batches;
mod cases;
mod growth;
mod oracle;
mod rates;
mod soundness;
mod terms;
