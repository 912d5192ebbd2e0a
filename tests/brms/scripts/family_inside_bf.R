d <- read.csv("trials.csv")
f <- bf(say_old ~ old * group, family = bernoulli(probit), center = FALSE)
fit <- brm(f, data = d, prior = prior(normal(0, 1)), sample_prior = "only")
