d <- read.csv("trials.csv")
fit <- brm(say_old ~ old + rt, d, bernoulli("probit"),
           prior = c(prior(constant(0.25), coef = rt), prior(std_normal(), coef = old)))
