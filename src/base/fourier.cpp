#include "base/fourier.hpp"

#include <algorithm>
#include <bit>
#include <unsupported/Eigen/FFT>

namespace lehmann {
namespace {

Eigen::FFT<double>& thread_fft() {
  thread_local Eigen::FFT<double> fft({}, Eigen::FFT<double>::HalfSpectrum);
  return fft;
}

}  // namespace

int fft_length(double least) { return static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(least, 32.0)))); }

Spectrum spectrum_of(std::vector<double> samples, int length) {
  samples.resize(length);
  Spectrum spectrum(length / 2 + 1);
  thread_fft().fwd(spectrum.data(), samples.data(), length);
  return spectrum;
}

std::vector<double> samples_of(const Spectrum& spectrum, std::size_t count) {
  std::vector<double> samples(2 * (spectrum.size() - 1));
  thread_fft().inv(samples.data(), spectrum.data(), static_cast<int>(samples.size()));
  samples.resize(count);
  return samples;
}

}  // namespace lehmann
