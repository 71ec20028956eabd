# Fits the table named on the command line, and prints the CPU time, log-likelihood, estimates and errors.
suppressMessages(library(lme4))
rows <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE)
time <- system.time(
  fit <- glmer(correct ~ solver_type + difficulty + (1 | problem_id) + (1 | solver_id), rows, binomial)
)
cat(format(c(sum(time[1:2]), logLik(fit), fixef(fit), sqrt(diag(vcov(fit)))), digits = 10, scientific = FALSE))
