d <- read.csv("trials.csv")
d$status <- factor(d$status)
contrasts(d$status) <- c(-0.5, 0.5)
fit <- brm(bf(say_old ~ dprime * status - bias, dprime + bias ~ 0 + group, nl = T), d,
           bernoulli("probit"),
           prior = prior(normal(0, 2), nlpar = dprime) + prior(normal(0, 1), nlpar = bias))
