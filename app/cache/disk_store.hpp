#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "app/cache/cache.hpp"
#include "render/core/store.hpp"

namespace pixelrace {

/// Keeps arrays in files of the cache's folder and maps them, so that they take no private memory. When the
/// disk refuses, it uses memory.
class DiskStore : public Store {
 public:
  /// Its files have no names, and vanish with their arrays. Its failure is told to `complain`, once.
  DiskStore(Cache cache, std::function<void(const std::string&)> complain)
      : cache_(std::move(cache)), complain_(std::move(complain)) {}

  Bytes keep(std::span<const uint8_t> bytes) override;

 protected:
  const Cache& cache() const { return cache_; }
  bool has_failed() const { return has_failed_; }
  /// A large array has a file of its own, since writers to one file wait for each other. The rest share
  /// files, since a program may have only so many mappings.
  bool gets_its_own_file(size_t bytes) const;
  /// These throw std::system_error.
  void require_space(size_t bytes) const;
  static File create(const fs::path& path);
  static std::string random_name();

 private:
  virtual Bytes write(std::span<const uint8_t> bytes);
  File create_unnamed() const;

  Cache cache_;
  std::function<void(const std::string&)> complain_;
  std::atomic<bool> has_failed_ = false;

  /// The shared file that is being filled.
  std::mutex mutex_;
  File shared_file_;
  Bytes shared_mapping_;
  size_t shared_end_ = 0;
};

}  // namespace pixelrace
