/// A device that hands every call on to another. One that watches or alters some calls derives from it.
#pragma once

#include "runtime/device.hpp"

namespace lehmann {

/// `Base` is Device or one of its heirs. Work is never recorded for repeats, so each call passes through here.
template <class Base>
class Relay : public Base {
 public:
  using Handle = Device::Handle;
  using Loan = Device::Loan;

  explicit Relay(std::shared_ptr<Base> inner) : Base(inner->info()), inner_(std::move(inner)) {}

  [[nodiscard]] std::size_t free_bytes() const override { return inner_->free_bytes(); }
  void synchronize() override { inner_->synchronize(); }
  void stamp() override { inner_->stamp(); }
  std::vector<double> take_stamps() override { return inner_->take_stamps(); }

  [[nodiscard]] bool is_synchronous() const override { return inner_->is_synchronous(); }
  void mark() override { inner_->mark(); }
  void wait_for_mark() override { inner_->wait_for_mark(); }
  std::span<std::byte> pinned_memory(std::size_t bytes) override { return inner_->pinned_memory(bytes); }
  void start_download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    inner_->start_download(from, offset, to);
  }
  void start_upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    inner_->start_upload(from, to, offset);
  }
  void finish_transfers() override { inner_->finish_transfers(); }
  [[nodiscard]] std::byte* address_for_mpi(Handle handle) const override { return inner_->address_for_mpi(handle); }
  std::optional<Loan> lend(Handle handle) override { return inner_->lend(handle); }
  std::shared_ptr<const std::byte> borrow(const Loan& loan) override { return inner_->borrow(loan); }

  [[nodiscard]] int group_size() const override { return inner_->group_size(); }
  void run(const KernelLibrary& library, std::string_view kernel, const Grid& grid,
           std::span<const KernelArgument> arguments) override {
    inner_->run(library, kernel, grid, arguments);
  }
  Handle allocate(std::size_t bytes) override { return inner_->allocate(bytes); }
  void release(Handle handle) noexcept override { inner_->release(handle); }
  void zero(Handle handle, std::size_t bytes) override { inner_->zero(handle, bytes); }
  void upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    inner_->upload(from, to, offset);
  }
  void download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    inner_->download(from, offset, to);
  }
  void copy(Handle from, std::size_t from_offset, Handle to, std::size_t to_offset, std::size_t bytes) override {
    inner_->copy(from, from_offset, to, to_offset, bytes);
  }

 protected:
  [[nodiscard]] Base& inner() const { return *inner_; }

 private:
  std::shared_ptr<Base> inner_;
};

}  // namespace lehmann
