// This process: its forks, and the libraries that it opens while it runs.
#pragma once

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace pixelrace {

inline int process_id() { return getpid(); }

/// Calls `handler` in the child of every later fork.
inline bool after_fork(void (*handler)()) { return pthread_atfork(nullptr, nullptr, handler) == 0; }
/// From now on, `exit` flushes the C streams and runs none of the handlers that libraries have registered.
inline void skip_exit_handlers() {
  const auto leave = [](int status, void* /*unused*/) {
    std::fflush(nullptr);
    _exit(status);
  };
  on_exit(leave, nullptr);
}

/// How many forks lie between the start of the program and this process.
inline int forks_so_far = 0;
inline const bool counts_forks = after_fork([] { ++forks_so_far; });

/// A library that may be missing. It stays loaded until the program ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW)) {}

  bool is_open() const { return handle_ != nullptr; }
  /// Gives null if the library or the function is missing.
  template <class Function>
  Function* find(const char* name) const {
    return is_open() ? reinterpret_cast<Function*>(dlsym(handle_, name)) : nullptr;
  }
  /// The file that holds this function.
  std::string path_of(const char* name) const {
    Dl_info info{};
    return dladdr(find<void>(name), &info) != 0 ? info.dli_fname : "";
  }

 private:
  void* handle_;
};

}  // namespace pixelrace
