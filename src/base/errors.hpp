/// Bad input is collected and reported at once, before any work starts. Every other failure is a std::exception.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace lehmann {

/// Where a value came from. Line 0 stands for the whole file.
struct Place {
  std::string file;
  int line = 0;
};

/// Input that the user has to mend; the text lists every fault. The programs exit with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  InputError(const Place& place, const std::string& message, const std::string& allowed = {});
};

/// The errors and warnings found in a run's input, each in the form
///
///     DATA/Par_file:31: error: ATTENUATION = "yes" is not a logical value
///         allowed: .true. or .false.
class Diagnostics {
 public:
  void error(const Place& place, const std::string& message, const std::string& allowed = {});
  void error(const InputError& caught);
  void warning(const Place& place, const std::string& message);

  [[nodiscard]] const std::vector<std::string>& errors() const { return errors_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Throws one InputError with the errors so far, if there are any. A flood is cut short and counted.
  void throw_errors() const;

 private:
  std::vector<std::string> errors_, warnings_;
};

}  // namespace lehmann
