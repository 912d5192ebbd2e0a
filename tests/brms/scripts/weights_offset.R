d <- read.csv("trials.csv")
fit <- brm(say_old | weights(w) ~ old + offset(log(rt)), d, bernoulli("probit"))
