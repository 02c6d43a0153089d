/// An archive's arrays, without a file.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "wave/state_archive.hpp"

namespace lehmann {

struct StoreInMemory final : ArrayStore {
  [[nodiscard]] bool is_loading() const override { return loading; }
  [[nodiscard]] bool lacks(const std::string& name) const override { return loading && !arrays.contains(name); }
  void select(const std::string& name, std::uint64_t bytes) override {
    selected = &arrays.try_emplace(name, bytes).first->second;
    ASSERT_EQ(selected->size(), bytes) << name;
  }
  void transfer(std::uint64_t offset, std::span<std::byte> part) override {
    const std::span<std::byte> stored = std::span(*selected).subspan(offset, part.size());
    std::copy_n(loading ? stored.begin() : part.begin(), part.size(), loading ? part.begin() : stored.begin());
  }

  bool loading = false;
  std::map<std::string, std::vector<std::byte>> arrays;
  std::vector<std::byte>* selected = nullptr;
};

}  // namespace lehmann
