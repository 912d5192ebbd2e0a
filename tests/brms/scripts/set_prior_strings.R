d <- read.csv("trials.csv")
p <- c(
  set_prior("normal(0, sqrt(2) * 1.5)", class = "b"),
  set_prior("student_t(4, 0, 2.5 / 2)", "sd", group = "id"),
  prior_string("logistic(0, 1e-1 + 1)", class = "Intercept")
)
fit <- brm(say_old ~ old + (1 | id) + (1 | item), d, bernoulli(), prior = p)
