d <- read.csv("trials.csv")
d$rating <- ordered(d$rating)
fit <- brm(rating | thres(4, gr = load) ~ old, d, cumulative())
