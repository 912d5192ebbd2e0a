d <- read.csv("trials.csv")
d$answer <- factor(d$answer, levels = c("yes", "no"))
fit <- brm(answer ~ old, d, bernoulli("probit"))
