library(dplyr)
d <- read.csv("trials.csv")
cutoff <- 0.8
d <- d |>
  mutate(speed = case_when(rt < cutoff ~ "fast", rt < 1.2 ~ "medium", TRUE ~ "slow"),
         yes = if_else(key == "j", 1, 0),
         across(c(lag, old), factor))
fit <- brm(yes ~ old + speed + lag, d, bernoulli("probit"))
