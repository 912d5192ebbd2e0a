d <- read.csv("trials.csv")
base <- brm(say_old ~ old + age + (old | id), d, bernoulli("probit"),
            prior = c(prior(normal(0, 1)), prior(normal(0, 0.1), coef = age),
                      prior(lkj(2), class = cor)))
base <- add_criterion(base, "loo")
wider <- update(base, . ~ . + old:load, newdata = d)
narrower <- update(base, formula. = ~ . - age - (old | id))
