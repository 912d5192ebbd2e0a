d <- read.csv("trials.csv")
coding <- cbind(treated = c(-2, 1, 1) / 3, kind = c(0, -0.5, 0.5))
d[["group"]] <- factor(d[["group"]], c("control", "Placebo", "drug"))
contrasts(d$group) <- coding
fit <- brm(say_old ~ old * group, d, bernoulli("probit"),
           prior = prior(normal(0, 0.3), coef = old:grouptreated))
