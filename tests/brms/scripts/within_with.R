d <- read.csv("trials.csv")
d <- within(d, {
  x <- ifelse(status == "old", 0.5, -0.5)
  slope <- x * lag
})
d$late <- with(d, rt > 1)
fit <- brm(say_old ~ x + slope + late, d, bernoulli("probit"))
