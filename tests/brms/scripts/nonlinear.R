d <- read.csv("trials.csv")
f <- bf(say_old ~ Phi(dprime * old - c),
        dprime ~ 1 + (1 |s| id),
        c ~ 1 + (1 |s| id) + (1 | item),
        nl = TRUE)
p <- c(prior(normal(1, 2), nlpar = "dprime"), prior(normal(0, 1.5), nlpar = c),
       prior(student_t(10, 0, 1), class = sd, nlpar = dprime), prior(lkj(4), class = cor))
fit <- brm(f, d, bernoulli(link = "identity"), prior = p, iter = 1000)
