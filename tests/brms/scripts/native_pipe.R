d <- read.csv("trials.csv")
d |>
  subset(load == "low") |>
  brm(formula = say_old ~ old + (1 | id), family = bernoulli("probit"), data = _) -> fit
