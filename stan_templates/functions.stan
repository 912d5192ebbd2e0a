  // Stan's own Phi and inv_cloglog lose precision in the lower tail.
  real exact_Phi(real x) {
    return 0.5 * erfc(-x / sqrt2());
  }
  real exact_inv_cloglog(real x) {
    return -expm1(-exp(x));
  }
