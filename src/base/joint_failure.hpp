/// One message for a failure, however many ranks meet it.
#pragma once

#include <stdexcept>
#include <string>

#include "base/communicator.hpp"

namespace lehmann {

/// All ranks of a run throw it together, so none is left waiting. The root rank's has the text.
class JointFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Every rank calls it, with its reason for failing or with an empty one. If any has failed, all throw a JointFailure
/// with the reason of the lowest.
void fail_together(const Communicator& ranks, const std::string& reason);

/// For a rank that fails on its own and is about to end the job. Of all that call it, it is true for just one. It takes
/// under a second, and needs no help from the ranks that have not failed.
bool is_first_to_fail();

}  // namespace lehmann
