d <- read.csv("trials.csv")
fit <- brm(hits | trials(n) ~ 0 + load / old + (1 | id), d, binomial(link = "probit"))
