# Writes brms's Stan program and data for each script, with the names that its vectors stand for.
# Usage: Rscript brms_programs.R FIXTURES OUTPUT.json SCRIPT...
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
source("unfitted.R")

describe <- function(fit) {
  data <- unclass(standata(fit))
  data <- lapply(data, function(x) if (is.null(dim(x))) jsonlite::unbox(x) else x)
  effects <- as.data.frame(fit$ranef)
  list(
    code = jsonlite::unbox(as.character(stancode(fit))),
    data = data,
    columns = lapply(data[grepl("^X($|_)", names(data))], colnames),
    effects = if (nrow(effects)) effects[c("id", "group", "coef", "dpar", "nlpar")] else list(),
    levels = lapply(attr(fit$ranef, "levels"), as.character)
  )
}

programs <- lapply(arguments[-(1:2)], unfitted_models, describe)
jsonlite::write_json(programs, arguments[2], digits = I(17))
