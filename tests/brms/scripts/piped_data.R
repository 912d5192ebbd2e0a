library(dplyr)
d <- read.csv("trials.csv")
fit <- d %>%
  filter(rt > 0.5, id != 3) %>%
  mutate(z = as.numeric(scale(log(rt)))) %>%
  brm(say_old ~ old * z, data = ., family = bernoulli("probit"))
