d <- read.csv("trials.csv")
p <- set_prior("normal(0, 0.5)", coef = c("old", "loadlow")) +
  set_prior(c("normal(0, 3)", "gamma(2, 4)"), class = c("Intercept", "sd"))
fit <- brm(say_old ~ old * load + (1 | id), d, bernoulli("probit"), prior = p)
