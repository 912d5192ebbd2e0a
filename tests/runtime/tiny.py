"""The one program that the runtime's tests build, without optimisation."""

CODE = """
data {
  int N;
  vector[N] centre;
  real wall;
}
parameters {
  vector[N] x;
  real<lower=0> scale;
}
transformed parameters {
  real doubled = 2 * scale;
}
model {
  if (wall == 1) reject("the wall was hit");
  if (wall == 2) target += negative_infinity();
  if (wall == 3) target += cbrt(scale - scale);
  target += -0.5 * dot_self(x - centre);
  scale ~ exponential(1);
}
generated quantities {
  vector[N] echo = centre;
  matrix[2, 2] square = [[1, 2], [3, scale]];
}
"""
DATA = {"N": 2, "centre": [1 / 3, -2.0], "wall": 0}
