d <- read.csv("trials.csv")
fit <- brm(rating ~ old + (old | id), d, family = cumulative(link = "probit"),
           prior = prior(normal(-1, 1), class = Intercept, coef = 1) +
             prior(normal(0, 2), class = Intercept))
