d <- read.csv("trials.csv")
f <- bf(hits | trials(n) ~ 0.25 + (0.75 - lapse) * inv_logit(eta), nl = TRUE) +
  nlf(eta ~ exp(slope) * (log(rt) - threshold)) +
  lf(threshold ~ load, slope ~ 1, lapse ~ 1) +
  binomial("identity")
fit <- brm(f, d, prior = c(prior(beta(1, 20), nlpar = lapse, lb = 0, ub = 0.1),
                           prior(normal(0, 1), nlpar = slope),
                           prior(normal(0, 1), nlpar = threshold)))
