d <- read.csv("trials.csv")
dprime <- function(h, f = 0.5, ...)
{
  if (h == 1) h <- 0.99
  else if (h == 0) { h <- 0.01 }
  qnorm(h) - qnorm(f)
}
rates <- sapply(split(d, d$id), \(x) mean(x$say_old[x$old == 1]))
for (i in seq_along(rates)) rates[[i]] <- dprime(rates[[i]]); rm(i)
d$unused <- cumsum(d$rt)
note <- r"(a "raw" string with brm( in it)"
models <- list()
models$main <- brm(say_old ~ old + `load`, d, bernoulli("probit")) # the only model
while (FALSE) { plot(1i) }
