d <- read.csv("trials.csv")
p <- prior(normal(0, 1.5), class = Intercept) +
  prior(normal(1, 1), coef = old) +
  prior(cauchy(0, 0.5), coef = old:loadlow)
p <- p + prior(exponential(2), class = sd, group = id, coef = Intercept)
fit <- brm(say_old ~ old * load + (old || id), d, bernoulli("probit"), prior = p)
