d <- read.csv("trials.csv")
d <- tidyr::drop_na(d, age)
fit <- brm(say_old ~ old * scale(age), d, bernoulli("probit"))
