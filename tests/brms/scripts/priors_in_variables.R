d <- read.csv("trials.csv")
slopes <- prior(normal(0, 1), class = b)
spreads <- c(prior(student_t(3, 0, 1), class = sd), prior(lkj(2), class = cor))
all_priors <- c(slopes, spreads)
fit <- brm(say_old ~ old + (1 + old | id) + (1 | item), data = d, prior = all_priors,
           family = bernoulli("probit"), control = list(adapt_delta = 0.95, max_treedepth = 12))
