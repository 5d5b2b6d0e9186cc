#include "app/io/files/home.hpp"

namespace pixelrace {
namespace {

fs::path folder_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && fs::path(value).is_absolute() ? value : "";
}

fs::path users_folder(const char* variable, const char* in_home) {
  fs::path folder = folder_in(variable);
  if (folder.empty() && !folder_in("HOME").empty()) folder = folder_in("HOME") / in_home;
  return folder.empty() ? folder : folder / "pixelrace";
}

}  // namespace

fs::path config_folder() { return users_folder("XDG_CONFIG_HOME", ".config"); }
fs::path cache_folder() { return users_folder("XDG_CACHE_HOME", ".cache"); }

}  // namespace pixelrace
