/// The state of a run, in an order that depends neither on the back end nor on the ranks.
///
/// A state is a set of named arrays. Elements stand in the order of the whole mesh (mesher/partition.hpp), and points
/// in the order in which those elements first touch them. Each rank thus has one stretch of every array, and a point
/// that ranks share belongs to the lowest of them.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "mesher/mesh.hpp"

namespace lehmann {

/// Where the arrays are kept. It is either written or read, and in whole words of four bytes.
class ArrayStore {
 public:
  virtual ~ArrayStore() = default;
  [[nodiscard]] virtual bool is_loading() const = 0;
  /// Whether it is being read, and has no such array.
  [[nodiscard]] virtual bool lacks(const std::string& name) const = 0;
  /// All ranks turn to the same array, which has so many bytes in all.
  virtual void select(const std::string& name, std::uint64_t bytes) = 0;
  /// Reads or writes a part of it. No part may be written twice, and what no rank writes is zero.
  virtual void transfer(std::uint64_t offset, std::span<std::byte> part) = 0;
};

/// Some elements that each have `width` values.
struct ElementRows {
  std::span<const int> elements;  ///< Ascending.
  std::size_t width;
  /// Both take whole rows, from that of `elements[first]` on.
  std::function<void(std::size_t first, std::span<float> values)> read;
  std::function<void(std::size_t first, std::span<const float> values)> write;
};

/// The rows of a buffer that has nothing else. Both have to outlive the result.
ElementRows rows_in(DeviceBuffer<float>& buffer, std::span<const int> elements);

/// Each call either saves its values or loads them, so that one function describes a state for both. All ranks make
/// the same calls. Arrays pass through the host one at a time.
class StateArchive {
 public:
  /// `store` and `mesh` have to outlive it.
  StateArchive(ArrayStore& store, const Mesh& mesh, const Communicator& ranks);

  [[nodiscard]] bool is_loading() const { return store_.is_loading(); }
  [[nodiscard]] bool lacks(const std::string& name) const { return store_.lacks(name); }
  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  [[nodiscard]] const Communicator& ranks() const { return ranks_; }

  // Values that are the same on all ranks.
  void common(const std::string& name, std::span<int> values);
  void number(const std::string& name, int& value) { common(name, {&value, 1}); }

  /// A record for each of this rank's points, of which the first `width` bytes count. Ranks that share a point have
  /// the same values there.
  void points(const std::string& name, std::span<std::byte> records, std::size_t width);
  /// A buffer of one or several whole fields, one after another.
  template <class T>
  void points(const std::string& name, DeviceBuffer<T>& buffer, std::size_t width = sizeof(T)) {
    LargeVector<T> field(mesh_.runs.end);
    for (std::size_t first = 0; first < buffer.size(); first += field.size()) {
      buffer.download(field, first);
      points(name + ' ' + std::to_string(first / field.size() + 1), std::as_writable_bytes(std::span(field)), width);
      if (is_loading()) buffer.upload(field, first);
    }
  }
  /// No element may be in two groups, and its width may not depend on the rank.
  void elements(const std::string& name, std::span<const ElementRows> groups);
  /// A table of `count` rows of `width` values. This rank has the rows `own`; `values_of` takes a place in that list.
  template <class T>
  void rows(const std::string& name, std::size_t count, std::size_t width, std::span<const int> own,
            const std::function<T*(std::size_t)>& values_of) {
    store_.select(name, count * width * sizeof(T));
    for (std::size_t i = 0; i < own.size(); ++i) {
      store_.transfer(own[i] * width * sizeof(T), std::as_writable_bytes(std::span(values_of(i), width)));
    }
  }

 private:
  /// Selects an array of which this rank has so many bytes, and returns where they start.
  std::uint64_t select_stretch(const std::string& name, std::uint64_t bytes);
  const LargeVector<int>& own_points();
  void take_from_lower_ranks(std::span<std::byte> records, std::size_t stride, std::size_t width) const;

  ArrayStore& store_;
  const Mesh& mesh_;
  Communicator ranks_;
  LargeVector<int> own_points_;  ///< In the order of the archive; empty until it is needed.
};

}  // namespace lehmann
