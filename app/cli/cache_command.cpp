#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/scene/stored.hpp"
#include "app/state/cache/settings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

LoadResources load_resources_for(const Invocation& invocation) {
  LoadResources resources{.on_gpu = invocation.backend != BackendChoice::kCpu};
  try {
    if (invocation.uses_cache) resources.cache = users_cache();
  } catch (const Error& error) {
    print_message(
        fmt::format("{}. The cache is not used; `pixelrace cache --on` sets it up afresh", error.what()));
  }
  return resources;
}

void run_cache(const Invocation& invocation) {
  const CacheOptions& options = invocation.cache;
  Cache cache = default_cache();
  try {
    cache = users_cache();
  } catch (const NewerFormat&) {
    throw;
  } catch (const Error& error) {
    const std::string cure = fmt::format("{}. --on or --off writes the settings afresh", error.what());
    if (!options.is_on && (!options.clears || options.limit_gb)) throw Error(cure);
    if (!options.is_on) print_message(cure);
  }
  cache.is_on = options.is_on.value_or(cache.is_on);
  cache.limit_gb = options.limit_gb.value_or(cache.limit_gb);
  if (std::isnan(cache.limit_gb)) throw UsageError("--limit: expected a number of gigabytes");
  if (options.is_on || options.limit_gb) save_cache_settings(cache);
  if (options.clears || options.limit_gb) trim_cache_or_fail(cache, options.clears ? 0 : cache.limit_bytes());
  // Entries whose files are gone are not worth reporting.
  if (!options.clears && !options.limit_gb) trim_cache(cache, UINT64_MAX);

  const CacheUsage usage = usage_of(cache);
  if (invocation.json) {
    return print_json({{"folder", cache.folder.string()},
                       {"on", cache.is_on},
                       {"files", usage.files},
                       {"bytes", usage.bytes},
                       {"limit_bytes", cache.limit_bytes()}});
  }
  fmt::print("folder  {}\nstate   {}\nfiles   {}\nsize    {:.2f} of {:g} GB\n",
             cache.folder.empty() ? "none, since there is no home folder" : printable(cache.folder.string()),
             cache.is_on ? "on" : "off", usage.files, static_cast<double>(usage.bytes) / 1e9, cache.limit_gb);
}

}  // namespace pixelrace
