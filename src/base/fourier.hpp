/// The discrete Fourier transform of real samples. Any thread may call it.
#pragma once

#include <complex>
#include <cstddef>
#include <vector>

namespace lehmann {

/// X_k = sum of x_n exp(-2 pi i k n / length), for k from 0 to length / 2.
using Spectrum = std::vector<std::complex<double>>;

/// A length that transforms quickly.
int fft_length(double least);

/// The samples are padded with zeros to `length`.
Spectrum spectrum_of(std::vector<double> samples, int length);
/// The first `count` of them again.
std::vector<double> samples_of(const Spectrum& spectrum, std::size_t count);

}  // namespace lehmann
