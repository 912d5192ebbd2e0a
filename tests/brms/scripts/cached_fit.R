d <- read.csv("trials.csv")
if (file.exists("no such file.rds")) {
  fit <- readRDS("no such file.rds")
} else {
  fit <- brm(say_old ~ old + (1 | id), d, bernoulli("probit"), cores = 4, refresh = 0)
}
