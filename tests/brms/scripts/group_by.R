d <- read.csv("trials.csv")
fit <- brm(say_old ~ old + (old | gr(id, by = group)) + (1 | gr(item, cor = FALSE)), d,
           bernoulli("probit"), prior = prior(normal(0, 1), class = sd, group = id))
