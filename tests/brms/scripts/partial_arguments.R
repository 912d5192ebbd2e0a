d <- read.csv("trials.csv")
fit <- brm(form = say_old ~ old * load, data = d, fam = "bernoulli",
           pri = prior(normal(0, 1), cl = b), chain = 2, it = 3000, warm = 500, seed = 11)
