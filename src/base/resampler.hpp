/// Band-limited resampling that may also move each frequency to another one.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <span>
#include <vector>

namespace lehmann {

/// The times start + n interval [s], for n below `samples`.
struct TimeGrid {
  double start = 0, interval = 0;
  int samples = 0;

  [[nodiscard]] double time(int n) const { return start + n * interval; }
  [[nodiscard]] double end() const { return time(samples - 1); }
};

/// Maps samples x on one grid to samples y on another, so that their Fourier transforms about `origin` obey
///
///     Y(omega) = gain(omega) X(source_frequency(omega))     for 0 <= omega < highest, and 0 above.
///
/// X is found between the bins of an FFT with the kernel of Barnett, Magland & af Klinteberg (2019), SIAM J. Sci.
/// Comput. 41, C479, to about 1e-7, so the cost is n log n. x has to be zero outside its grid.
class Resampler {
 public:
  struct Mapping {
    double origin = 0;   ///< [s]
    double highest = 0;  ///< [rad/s]
    double spread = 0;   ///< How far y may reach outside the two grids [s].
    std::function<double(double)> source_frequency, gain;
  };

  Resampler(const TimeGrid& from, const TimeGrid& to, const Mapping& mapping);

  /// May be called from many threads.
  [[nodiscard]] std::vector<double> operator()(std::span<const double> samples) const;

 private:
  static constexpr int kernel_width = 8;
  struct Bin {
    int first;
    std::array<double, kernel_width> weights;
    std::complex<double> factor;
  };

  int from_length_, to_length_, to_samples_;
  std::vector<double> correction_;
  std::vector<Bin> bins_;
};

/// Falls smoothly from 1 at `pass` to 0 at `stop`, missing both by less than 1e-6. It is an error function, so its
/// Fourier transform decays like a Gaussian: to 1e-6 at 50 / (stop - pass).
double roll_off(double x, double pass, double stop);

}  // namespace lehmann
