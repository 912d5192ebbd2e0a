d <- read.csv("trials.csv")
terms <- c("old", "load", "(1 | id)")
f <- as.formula(paste("say_old ~", paste(terms, collapse = " + ")))
fit <- brm(f, d, family = brmsfamily("bernoulli", "probit"))
