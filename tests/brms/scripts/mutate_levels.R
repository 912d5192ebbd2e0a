library(dplyr)
library(forcats)
d <- read.csv("trials.csv")
d <- d %>%
  mutate(group = fct_relevel(group, "drug", "Placebo"),
         load = load %>% factor() %>% fct_rev(),
         x = old - 0.5)
fit <- brm(say_old ~ x * group + load + (x | id), d, bernoulli("probit"))
