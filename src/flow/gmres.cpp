#include "flow/gmres.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lehmann::flow {
namespace {

/// How far one cycle's estimate of its error can be trusted to fall in single precision.
constexpr double deepest_fall = 2e-5;

/// The least |first e_0 - H y| for a Hessenberg matrix H that grows column by column, by Givens rotations.
class LeastSquares {
 public:
  explicit LeastSquares(double first) : right_{first} {}

  [[nodiscard]] int size() const { return static_cast<int>(columns_.size()); }
  [[nodiscard]] double residual() const { return std::abs(right_.back()); }

  void add(std::vector<double> column) {
    const auto rotate = [this](std::vector<double>& values, int i) {
      const auto [c, s] = rotations_[i];
      std::tie(values[i], values[i + 1]) =
          std::pair(c * values[i] + s * values[i + 1], c * values[i + 1] - s * values[i]);
    };
    const int last = size();
    for (int i = 0; i < last; ++i) rotate(column, i);
    const double length = std::hypot(column[last], column[last + 1]);
    rotations_.push_back({column[last] / length, column[last + 1] / length});
    right_.push_back(0);
    rotate(column, last);
    rotate(right_, last);
    columns_.push_back(std::move(column));
  }

  [[nodiscard]] std::vector<double> solution() const {
    std::vector<double> y(right_.begin(), right_.end() - 1);
    for (int j = size() - 1; j >= 0; --j) {
      y[j] /= columns_[j][j];
      for (int i = 0; i < j; ++i) y[i] -= columns_[j][i] * y[j];
    }
    return y;
  }

 private:
  std::vector<std::vector<double>> columns_;
  std::vector<std::array<double, 2>> rotations_;
  std::vector<double> right_;
};

}  // namespace

Gmres::Gmres(Device& device, Reduction& reduction, int size, std::span<const float> ignored, std::size_t ignored_start)
    : device_(device),
      reduction_(reduction),
      size_(size),
      weights_(device, size, "Krylov vectors"),
      trial_(device, size, "Krylov vectors"),
      correction_(device, size, "Krylov vectors"),
      basis_(device, static_cast<std::size_t>(size) * most_directions, "Krylov vectors") {
  basis_.upload(ignored, ignored_start);
}

Gmres::Parts Gmres::take_apart(const Array& vector, int directions) {
  const int pieces = size_ / dot_piece, last = directions - 1;
  device_.launch(kernels::flow_vectors, "dot_directions", pieces * (directions + 1) * dot_width, size_, directions,
                 weights_, basis_, vector, reduction_.partials(pieces, 2 * (directions + 1) * dot_width));
  const std::vector<double> products = reduction_.sum(dot_width);
  for (int j = 0; j < directions; ++j) gram_[j][last] = gram_[last][j] = products[2 * j + 1];

  Parts parts{std::vector<double>(directions)};
  for (int sweep = 0; sweep < 3; ++sweep) {  // Gauss-Seidel on a matrix that is all but diagonal
    for (int j = 0; j < directions; ++j) {
      const double explained = std::inner_product(parts.along.begin(), parts.along.end(), gram_[j].begin(), 0.0);
      parts.along[j] += (products[2 * j] - explained) / gram_[j][j];
    }
  }
  const double square = products[2 * directions];
  double rest = square;
  for (int j = 0; j < directions; ++j) rest -= parts.along[j] * products[2 * j];
  parts.rest = std::sqrt(std::max(rest, 1e-7 * square));
  return parts;
}

void Gmres::combine(std::span<const double> coefficients, bool extends, double factor, const Array& from, Array& to) {
  Coefficients packed{};
  std::ranges::copy(coefficients, packed.of);
  device_.launch(kernels::flow_vectors, "combine_directions", size_, static_cast<int>(coefficients.size()), packed,
                 basis_, int{extends}, static_cast<float>(factor), from, to);
}

void Gmres::extend(const Parts& parts) {
  std::vector<double> coefficients = parts.along;
  for (double& coefficient : coefficients) coefficient /= -parts.rest;
  combine(coefficients, true, 1 / parts.rest, correction_, trial_);
}

Convergence Gmres::solve(const std::function<void(float)>& correct, double tolerance, int most_iterations,
                         Array& solution) {
  Convergence result;
  while (true) {
    const Parts start = take_apart(solution, 1);
    trial_.copy(solution);
    correct(1);
    Parts parts = take_apart(correction_, 1);
    result.size = start.rest;
    result.error = parts.rest == 0 ? 0 : parts.rest / start.rest;
    if (result.error <= tolerance || !std::isfinite(parts.rest)) return result;

    const double floor = deepest_fall * parts.rest;
    LeastSquares problem(parts.rest);
    std::vector<double> y;
    do {
      extend(parts);
      correct(0);
      parts = take_apart(correction_, problem.size() + 2);
      std::vector<double> column(parts.along.begin() + 1, parts.along.end());
      column.push_back(parts.rest);
      problem.add(std::move(column));
      y = problem.solution();
      const double change = std::sqrt(std::inner_product(y.begin(), y.end(), y.begin(), 0.0));
      result.size = std::max(start.rest, change);
      result.error = std::max(problem.residual(), floor) / result.size;
    } while (++result.iterations < most_iterations && result.error > tolerance && problem.residual() > floor &&
             problem.size() + 1 < most_directions);

    y.insert(y.begin(), start.along[0]);
    for (double& coefficient : y) coefficient = -coefficient;  // `correct` gives minus the operator
    combine(y, false, 1, solution, solution);
    if (!(result.error > tolerance) || result.iterations >= most_iterations) return result;
  }
}

}  // namespace lehmann::flow
