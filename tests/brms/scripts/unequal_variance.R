d <- read.csv("trials.csv")
f <- bf(rating | weights(n) ~ status + (status |p| id)) +
  lf(disc ~ 0 + status + (0 + status |p| id), cmc = F)
fit <- brm(f, d, cumulative("probit"),
           prior = c(prior(normal(0, 1), dpar = disc), prior(normal(1, 2), class = b),
                     prior(exponential(3), class = sd, dpar = disc)))
