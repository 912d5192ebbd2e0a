d <- read.csv("trials.csv")
fit <- brm(say_old ~ old * poly(rt, 2) + I(lag^2) + ordered(lag > 2), d, bernoulli("probit"))
