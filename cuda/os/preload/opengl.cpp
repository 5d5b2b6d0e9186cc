#include <dlfcn.h>

#include "cuda/os/preload/preload.hpp"

namespace pixelrace::preload {

void* gl_function(const char* name) {
  constexpr std::array<std::array<const char*, 3>, 3> kLoaders{
      {{"libGLX.so.0", "glXGetCurrentContext", "glXGetProcAddressARB"},
       {"libGL.so.1", "glXGetCurrentContext", "glXGetProcAddressARB"},
       {"libEGL.so.1", "eglGetCurrentContext", "eglGetProcAddress"}}};
  for (const auto& [file, context, loader] : kLoaders) {
    void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    dlclose(library);
    if (reinterpret_cast<void* (*)()>(dlsym(library, context))() != nullptr)
      return reinterpret_cast<void* (*)(const char*)>(dlsym(library, loader))(name);
  }
  return nullptr;
}

}  // namespace pixelrace::preload
