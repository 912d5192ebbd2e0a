d <- read.csv("trials.csv")
fit <- brm(say_old ~ old, family = bernoulli(link = "probit"), data = d)
