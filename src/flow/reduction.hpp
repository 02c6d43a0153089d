/// Sums and maxima over a device and over the ranks.
#pragma once

#include <vector>

#include "base/communicator.hpp"
#include "flow/array.hpp"

namespace lehmann::flow {

/// A kernel writes lines of partial results, and this folds them into one line, in an order that never changes.
class Reduction {
 public:
  Reduction(Device& device, const Communicator& ranks);

  /// Room for so many lines.
  [[nodiscard]] const Array& partials(int lines, int length);
  // These wait for the device, and every rank gets the result.
  /// The sum of the lines, with every `together` consecutive numbers of it added as well.
  [[nodiscard]] std::vector<double> sum(int together = 1);
  /// Of all the numbers, none of which is negative.
  [[nodiscard]] double maximum();

 private:
  /// The last few lines are left to the host.
  [[nodiscard]] std::vector<float> fold(bool takes_maximum);

  Device& device_;
  Communicator ranks_;
  Array partials_, folded_;
  int lines_ = 0, length_ = 0;
};

}  // namespace lehmann::flow
