d <- read.csv("trials.csv")
fit = brms::brm(say_old ~ old + (old | id), d, bernoulli(link = probit), prior(normal(0, 2)))
