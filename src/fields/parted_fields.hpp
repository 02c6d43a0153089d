/// Fields on a mesh that comes in parts, of which a rank holds only those that it has looked into.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>

#include "fields/interpolation.hpp"

namespace lehmann {

struct FieldPart {
  FieldMesh mesh;
  std::vector<FieldValues> fields;
};

/// Every const member may be called from many threads.
class PartedFields {
 public:
  /// It reads each part once to find its bounds, so that a bad one throws here, and again when it is first needed.
  PartedFields(int parts, std::function<FieldPart(int)> read);

  struct Found {
    FieldSite site;
    int part = -1;  ///< Stays so if none is within reach.
  };
  /// As `SiteFinder::find`. `guess` is an earlier result, and no part further off than `reach` [km] is tried.
  [[nodiscard]] Found find(Vec3 position, Vec3 beside, const Found& guess,
                           double reach = std::numeric_limits<double>::max()) const;
  [[nodiscard]] float value(const Found& found, std::size_t field) const;

  [[nodiscard]] bool is_empty() const { return boxes_.empty(); }
  [[nodiscard]] std::size_t fields() const { return fields_; }

 private:
  struct Held {
    std::once_flag once;
    FieldPart part;
    std::optional<SiteFinder> finder;
  };
  const SiteFinder& finder(int part) const;

  std::function<FieldPart(int)> read_;
  std::size_t fields_ = 0;
  std::vector<NumberedBox> boxes_;
  std::vector<TreeNode> tree_;
  mutable std::deque<Held> held_;
};

struct Interpolated {
  std::vector<FieldValues> fields;
  double largest_miss = 0;  ///< [km]
};

/// Fields of one mesh, which has elements, on the points of another. A point outside the first takes the nearest
/// values.
Interpolated interpolate(const PartedFields& from, const FieldMesh& onto);

}  // namespace lehmann
