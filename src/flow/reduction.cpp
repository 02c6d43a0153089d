#include "flow/reduction.hpp"

#include <algorithm>

namespace lehmann::flow {
namespace {
constexpr int lines_in_fold = 24, numbers_for_host = 4096;
}

Reduction::Reduction(Device& device, const Communicator& ranks)
    : device_(device), ranks_(ranks), partials_(device, 0, "sums"), folded_(device, 0, "sums") {}

const Array& Reduction::partials(int lines, int length) {
  lines_ = lines, length_ = length;
  const std::size_t size = static_cast<std::size_t>(lines + lines_in_fold) * length;
  if (partials_.size() < size) {
    partials_ = {device_, 2 * size, "sums"};
    folded_ = {device_, 2 * size / lines_in_fold + 1, "sums"};
  }
  return partials_;
}

std::vector<float> Reduction::fold(bool takes_maximum) {
  const Array *from = &partials_, *to = &folded_;
  int lines = lines_;
  while (lines > 1 && lines * length_ > numbers_for_host) {
    const int fewer = (lines + lines_in_fold - 1) / lines_in_fold;
    device_.launch(kernels::flow_vectors, "fold_lines", fewer * length_, length_, lines, lines_in_fold,
                   int{takes_maximum}, *from, *to);
    std::swap(from, to);
    lines = fewer;
  }
  return from->download(0, static_cast<std::size_t>(lines) * length_);
}

std::vector<double> Reduction::sum(int together) {
  const std::vector<float> values = fold(false);
  std::vector<double> sums(length_ / together);
  for (auto value = values.begin(); value != values.end();) {
    for (double& sum : sums) {
      for (int i = 0; i < together; ++i) sum += *value++;
    }
  }
  ranks_.sum(sums);
  return sums;
}

double Reduction::maximum() {
  const std::vector<float> values = fold(true);
  return ranks_.max(values.empty() ? 0 : *std::ranges::max_element(values));
}

}  // namespace lehmann::flow
