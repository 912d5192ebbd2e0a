d <- read.csv("trials.csv")
fit <- brm(say_old ~ old + mo(lag) + (1 | id), d, bernoulli("probit"),
           prior = prior(dirichlet(c(1, 2, 3)), class = simo, coef = molag1) +
             prior(normal(0, 0.5), coef = molag))
