# pROC's side of roc.py. Arguments: a CSV file, the interval's method, replicates and repeats.
suppressMessages(library(pROC))
arguments <- commandArgs(trailingOnly = TRUE)
trials <- read.csv(arguments[1])
set.seed(1)

interval <- function() {
  curve <- roc(trials$old, trials$score, levels = 0:1, direction = "<")
  as.numeric(ci.auc(curve, method = arguments[2], boot.n = as.integer(arguments[3])))[c(1, 3)]
}

ends <- interval()
seconds <- replicate(as.integer(arguments[4]), system.time(interval())[["elapsed"]])
result <- list(
  seconds = median(seconds), interval = ends, version = as.character(packageVersion("pROC"))
)
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = NA))
