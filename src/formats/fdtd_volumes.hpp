/// The arguments of BabelViscoFDTD that have a value for every cell. They are read a few planes at a time, and only
/// what the solver needs of them is kept. A bad value is an error that names its cell.
#pragma once

#include <string>
#include <vector>

#include "fdtd/problem.hpp"
#include "formats/named_arguments.hpp"

namespace lehmann {

class VolumeReader {
 public:
  /// It refers to the arguments.
  VolumeReader(NamedArguments& arguments, const fdtd::Box& grid) : arguments_(arguments), grid_(grid) {}

  /// Whether it is there and has the grid's shape. If not, that is an error.
  bool check_shape(const std::string& name);

  // These take arguments that have passed that check.
  fdtd::Volume<fdtd::Label> labels(const fdtd::Box& wanted, std::size_t materials);
  fdtd::Volume<std::uint8_t> reflectors(const fdtd::Box& wanted);
  fdtd::Volume<double> fractions();
  /// `weights` names the volume for each of the first weights. The others are 1.
  std::vector<fdtd::CellSource> sources(std::size_t functions, const std::vector<std::string>& weights);
  /// With i fastest and k slowest.
  std::vector<fdtd::Index> sensors();

 private:
  template <class IsAllowed, class Use>
  void scan(const std::string& name, const fdtd::Box& wanted, IsAllowed is_allowed, const std::string& allowed,
            Use use);
  template <class T, class IsAllowed>
  fdtd::Volume<T> kept(const std::string& name, const fdtd::Box& wanted, IsAllowed is_allowed,
                       const std::string& allowed);
  void weigh(std::span<fdtd::CellSource> sources, const std::string& name, std::size_t which);

  NamedArguments& arguments_;
  fdtd::Box grid_;
  fdtd::Volume<double> batch_;
};

}  // namespace lehmann
