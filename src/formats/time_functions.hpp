/// The source time functions of SPECFEM3D_GLOBE, and a user's own. Times are in s.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "wave/problem.hpp"

namespace lehmann {

/// A time function about its source's own time. It begins and ends where it is within 1e-7 of its limits.
struct Pulse {
  TimeFunction function;
  double lead = 0;  ///< How long before the source's time the seismograms start.
};

inline constexpr double triangle_to_gaussian = 1.628;  ///< Komatitsch & Tromp (2002), Geophys. J. Int. 149, 390-412

// With h the half duration, and tau = h / 1.628 the width of the Gaussian that best mimics a triangle of that size:

/// (1 + erf(t / tau)) / 2
Pulse smooth_step(double half_duration);
/// exp(-t² / tau²) / (tau sqrt(pi)), the rate of that step.
Pulse gaussian_pulse(double half_duration);
/// (sqrt(pi) / h) exp(-pi² t² / h²)
Pulse narrow_gaussian_pulse(double half_duration);
/// 1/2 + t / 2h + sin(pi t / h) / 2pi for |t| < h: a step whose rate is a squared sine.
Pulse squared_sine_step(double half_duration);
/// (1 - 2 pi² f² t²) exp(-pi² f² t²)
Pulse ricker_wavelet(double frequency);
/// sin(2 pi t / period) from t = 0, faded in over the whole periods that cover 200 s.
Pulse faded_sine(double period);
/// An impulse at t = delay whose spectrum is 1 between the inner two of four falling periods and tapers, as a cosine,
/// to 0 at the outer two. It is faded in from t = 0 to delay / 5.
Pulse band_limited_impulse(const std::array<double, 4>& periods, double delay);

/// Two columns, time and value, joined by straight lines. It is zero before the first row and constant after the last.
std::optional<Pulse> parse_time_function(std::string_view text, const std::string& file, Diagnostics& diagnostics);

TimeFunction delayed(TimeFunction function, double delay);

}  // namespace lehmann
