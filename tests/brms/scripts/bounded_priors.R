d <- read.csv("trials.csv")
fit <- brm(say_old ~ old + (1 | id), d, bernoulli("cloglog"),
           prior = prior(normal(1, 1), class = b, lb = 0) + prior(normal(0, 1), class = sd, ub = 3))
