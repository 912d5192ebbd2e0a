d <- read.csv("trials.csv")
width <- 1.5
half <- width / 2
p <- c(
  set_prior(paste0("normal(0, ", width, ")"), class = "b"),
  set_prior(sprintf("student_t(%d, 0, %.2f)", 3, half), class = "sd"),
  set_prior(glue::glue("normal(0, {half})"), class = "Intercept")
)
fit <- brm(say_old ~ old + (1 | id), d, bernoulli("probit"), prior = p)
