d <- read.csv("trials.csv")
d$old <- factor(d$old)
contrasts(d$old) <- c(-0.5, 0.5)
fit <- brm(say_old ~ old + (old | id) + (1 | item), d, bernoulli("probit"))
