#pragma once

#include <atomic>
#include <functional>

#include "app/cache/cache.hpp"
#include "render/core/store.hpp"

namespace pixelrace {

/// Keeps arrays in files of the cache's folder and maps them, so that they take no private memory. Each has a
/// file of its own, since writers to one file wait for each other. When the disk refuses, it uses memory.
class DiskStore : public Store {
 public:
  /// Its files have no names, and vanish with their arrays. Its failure is told to `complain`, once.
  DiskStore(Cache cache, std::function<void(const std::string&)> complain)
      : cache_(std::move(cache)), complain_(std::move(complain)) {}

  Bytes keep(std::span<const uint8_t> bytes) override;

 protected:
  const Cache& cache() const { return cache_; }
  bool has_failed() const { return has_failed_; }
  void fail(const std::system_error& error);
  /// Makes a file to read and write, and maps it. Throws std::system_error.
  static Bytes write_new(const std::filesystem::path& path, std::span<const uint8_t> bytes, bool keeps_name);
  static std::string random_name();

 private:
  virtual Bytes write(std::span<const uint8_t> bytes);

  Cache cache_;
  std::function<void(const std::string&)> complain_;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace pixelrace
