# The baseline: Rscript brms.R CASE DATA.csv SEEDS OUT.json [FORMULA]
# brms with cmdstanr at its defaults, with the same data and priors as the formula files.
library(brms)

arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2], na.strings = "")
probit <- bernoulli("probit")

lies <- function() {
  data$isLie <- factor(data$isLie)
  contrasts(data$isLie) <- c(-0.5, 0.5)
  data$Training <- factor(data$Training, c("None", "Bogus", "Emotion"))
  data
}
ratings <- function() list(
  bf(rating | weights(n) ~ isold + (isold |s| id), disc ~ 0 + isold + (0 + isold |s| id)),
  subset(data, exp == "Koen-2013_full"), cumulative("probit"),
  prior(normal(1, 3), class = b) + prior(normal(0, 1), class = b, dpar = disc) +
    prior(student_t(7, 0, 0.33), class = sd) +
    prior(student_t(7, 0, 0.33), class = sd, dpar = disc) + prior(lkj(2), class = cor)
)
unit_normals <- function(class, ...) set_prior("normal(0, 1)", class = class, nlpar = c(...))

call <- switch(arguments[1],
  memory_hierarchical = list(sayold ~ 1 + isold + (1 + isold | subno), data, probit),
  lies_baseline = list(
    sayLie ~ 1 + isLie + (1 + isLie | Participant) + (1 | Stimulus), lies(), probit,
    prior(normal(0, 1), class = b) + prior(student_t(3, 0, 1), class = sd)
  ),
  lies_nonlinear = list(
    bf(
      sayLie ~ Phi(dprime * isLie - criterion), dprime ~ 1 + (1 |s| Participant),
      criterion ~ 1 + (1 |s| Participant) + (1 | Stimulus), nl = TRUE
    ),
    lies(), bernoulli("identity"),
    unit_normals("b", "dprime", "criterion") + unit_normals("sd", "dprime", "criterion")
  ),
  lies_factorial = list(
    sayLie ~ 1 + isLie * Training * LieType + (1 + isLie * LieType | Participant) + (1 | Stimulus),
    lies(), probit
  ),
  ratings_unequal_variance = ratings(),
  ratings_by_trial = ratings(),
  psychometric = list(
    bf(
      y | trials(n) ~ 0.5 + (0.5 - 0.5 * inv_logit(lapse)) * Phi(exp(slope) * (x - threshold)),
      threshold + slope + lapse ~ 1 + (1 | id), nl = TRUE
    ),
    data, binomial("identity"),
    unit_normals("b", "threshold", "slope") + prior(normal(-3, 1), nlpar = lapse) +
      unit_normals("sd", "threshold", "slope", "lapse")
  ),
  list(as.formula(arguments[5]), data, probit, prior(student_t(3, 0, 2), class = b))
)

# Later seeds, and later cases with the same program, reuse the binary.
options(cmdstanr_write_stan_file_dir = dirname(arguments[4]))
loading <- proc.time()[["elapsed"]]
code <- do.call(stancode, c(call, backend = "cmdstanr"))
building <- system.time(cmdstanr::cmdstan_model(cmdstanr::write_stan_file(code)))[["elapsed"]]

runs <- lapply(seq_len(as.integer(arguments[3])), function(seed) {
  settings <- list(backend = "cmdstanr", seed = seed, cores = parallel::detectCores(), refresh = 0)
  fitting <- system.time(fit <- do.call(brm, c(call, settings)))[["elapsed"]]
  draws <- as_draws_array(fit, variable = "^(b|sd|cor)_", regex = TRUE)
  list(
    cpu_seconds = sum(rstan::get_elapsed_time(fit$fit)),
    wall_seconds = loading + building + fitting,
    divergences = sum(subset(nuts_params(fit), Parameter == "divergent__")$Value),
    summary = as.data.frame(posterior::summarise_draws(draws, "mean", "sd", "rhat", "ess_bulk"))
  )
})
jsonlite::write_json(runs, arguments[4], auto_unbox = TRUE, digits = NA)
