d <- read.csv("trials.csv")
d <- transform(d, group = factor(group), lag = factor(lag))
contrasts(d$lag) <- MASS::contr.sdif(4)
contrasts(d$group) <- contr.helmert
fit <- brm(say_old ~ old + lag + group, d, bernoulli("probit"))
