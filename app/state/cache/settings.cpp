#include "app/state/cache/settings.hpp"

#include "app/io/files/home.hpp"
#include "app/scene/scene_file.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

constexpr StoredFormat kCacheFormat{"pixelrace-cache-settings", 1};

/// These settings have their own file, since an open window writes the preferences back when it closes.
fs::path cache_settings_file() {
  const fs::path folder = config_folder();
  return folder.empty() ? folder : folder / "cache.json";
}

}  // namespace

Cache default_cache() { return {cache_folder()}; }

Cache users_cache() {
  Cache cache = default_cache();
  const fs::path file = cache_settings_file();
  if (std::error_code unreachable; !fs::exists(file, unreachable)) return cache;
  const Json json = kCacheFormat.read(file, kMaxTextBytes, {"on", "limit-gb"});
  const Json on = json.value("on", Json(cache.is_on)), limit = json.value("limit-gb", Json(cache.limit_gb));
  if (!on.is_boolean()) throw Error(file.string() + ": \"on\": expected true or false");
  if (!limit.is_number()) throw Error(file.string() + ": \"limit-gb\": expected a number");
  cache.is_on = on;
  cache.limit_gb = std::clamp(limit.get<double>(), kLeastCacheGb, kMostCacheGb);
  return cache;
}

void save_cache_settings(const Cache& cache) {
  const fs::path file = cache_settings_file();
  if (file.empty()) throw Error("there is no home folder to keep the cache's settings in");
  fs::create_directories(file.parent_path());
  kCacheFormat.write(file, {{"on", cache.is_on}, {"limit-gb", cache.limit_gb}});
}

}  // namespace pixelrace
