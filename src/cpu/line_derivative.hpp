/// The derivative along a line of an element's points, for element_loop.hpp, which includes this after its `Real`.
#pragma once

/// A matrix with  D[n-1-i][n-1-j] = -D[i][j],  as that of any symmetric set of points is. It takes a line's even part
/// to an odd one and the reverse, so five points need 12 products instead of 25.
template <int n>
class LineDerivative {
 public:
  explicit LineDerivative(const float (&matrix)[5][5]) {
    for (int i = 0; i < with_middle; ++i) {
      for (int j = 0; j < with_middle; ++j) {
        if (i < pairs) from_even_[i][j] = Real{} + (matrix[i][j] + matrix[i][n - 1 - j]) / 2;
        if (j < pairs) from_odd_[i][j] = Real{} + (matrix[i][j] - matrix[i][n - 1 - j]) / 2;
      }
    }
  }

  /// Reads all values `in(j)`, and then calls `out(i, derivative)` for each point.
  template <class In, class Out>
  __attribute__((always_inline)) void operator()(In in, Out out) const {
    Real even[with_middle], odd[pairs];
    UNROLL for (int j = 0; j < pairs; ++j) even[j] = in(j) + in(n - 1 - j), odd[j] = in(j)-in(n - 1 - j);
    if constexpr (n % 2 == 1) even[pairs] = in(pairs);
    UNROLL for (int i = 0; i < with_middle; ++i) {
      Real shared = from_odd_[i][0] * odd[0];
      UNROLL for (int j = 1; j < pairs; ++j) shared += from_odd_[i][j] * odd[j];
      if (i == pairs) return out(i, shared);
      Real opposite = from_even_[i][0] * even[0];
      UNROLL for (int j = 1; j < with_middle; ++j) opposite += from_even_[i][j] * even[j];
      out(i, shared + opposite);
      out(n - 1 - i, shared - opposite);
    }
  }

 private:
  static constexpr int pairs = n / 2, with_middle = n - pairs;
  Real from_even_[pairs][with_middle], from_odd_[with_middle][pairs];
};
