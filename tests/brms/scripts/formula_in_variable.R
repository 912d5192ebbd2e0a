d <- read.csv("trials.csv")
f <- say_old ~ 0 + Intercept + old + group + (1 | id)
probit <- bernoulli(link = "probit")
fit <- brm(f, data = d, family = probit, prior = prior(normal(0, 1), class = b))
