library(dplyr)
d <- read.csv("trials.csv")
first <- brm(say_old ~ old + (1 | id), d, bernoulli("probit"),
             prior = prior(normal(0, 1)) + prior(normal(0, 1), class = sd))
second <- update(first, prior = prior(normal(0, 5)), newdata = filter(d, lag > 1))
logit <- update(second, family = bernoulli())
