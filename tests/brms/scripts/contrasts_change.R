d <- read.csv("trials.csv")
d$load <- factor(d$load, levels = c("low", "high"))
treatment <- brm(say_old ~ old * load, d, bernoulli("probit"))
contrasts(d$load) <- -contr.sum(2) / 2
deviation <- brm(say_old ~ old * load, d, bernoulli("probit"))
d$load <- relevel(d$load, ref = "high")
reset <- brm(say_old ~ old * load, d, bernoulli("probit"))
