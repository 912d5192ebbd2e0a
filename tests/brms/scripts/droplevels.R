d <- read.csv("trials.csv")
d$group <- factor(d$group)
contrasts(d$group) <- contr.sum(3)
fit <- brm(say_old ~ old + group, droplevels(subset(d, lag < 4)), bernoulli("probit"))
