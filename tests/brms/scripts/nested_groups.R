d <- read.csv("trials.csv")
fit <- brm(say_old ~ old:load + load + (1 | group/id) + (0 + old | item:load), d,
           bernoulli("probit"))
