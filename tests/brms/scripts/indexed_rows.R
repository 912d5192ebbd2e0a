d <- read.csv("trials.csv")
slow <- d[d$rt > 0.7 & d$lag != 2, ]
slow$centred <- slow$rt - mean(slow$rt)
fit <- brm(say_old ~ old + centred, slow, bernoulli("probit"))
