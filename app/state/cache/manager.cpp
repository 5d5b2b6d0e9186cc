#include "app/state/cache/manager.hpp"

#include "app/state/cache/settings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

void CacheManager::measure(bool clears_first) {
  measured_ = std::chrono::steady_clock::now();
  job_.emplace([cache = bench_.resources.cache, clears_first](Progress& /*progress*/) {
    if (clears_first) trim_cache_or_fail(cache, 0);
    return usage_of(cache);
  });
}

std::optional<CacheUsage> CacheManager::usage() {
  if (!update() && std::chrono::steady_clock::now() - measured_ > std::chrono::seconds(2)) measure(false);
  return usage_;
}

void CacheManager::clear() {
  usage_.reset();
  measure(true);
}

void CacheManager::turn(bool on) {
  Cache& cache = bench_.resources.cache;
  cache = {default_cache().folder, on, cache.limit_gb};
  bench_.notices.attempt([&] { save_cache_settings(cache); });
}

bool CacheManager::update() {
  if (job_ && job_->is_done()) {
    bench_.notices.attempt([&] { usage_ = job_->take(); });
    job_.reset();
  }
  return job_.has_value();
}

}  // namespace pixelrace
