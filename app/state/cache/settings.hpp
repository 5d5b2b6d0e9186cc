#pragma once

#include "app/cache/cache.hpp"

namespace pixelrace {

/// Returns the cache in $XDG_CACHE_HOME or ~/.cache, with the user's settings. Throws Error if those are
/// damaged.
Cache users_cache();
/// Returns that cache with the default settings.
Cache default_cache();
void save_cache_settings(const Cache& cache);

constexpr double kLeastCacheGb = 0.001, kMostCacheGb = 1e6;

}  // namespace pixelrace
