#include "app/python/gil.hpp"

#include <tbb/global_control.h>
#include <tbb/version.h>

#include <chrono>
#include <thread>

#include "cuda/base/parallel.hpp"

namespace pixelrace {
namespace {

// The GIL guards both.
int calls_without_gil = 0;
bool python_is_exiting = false;

void wait_for_calls() {
  python_is_exiting = true;
  while (calls_without_gil > 0) {
    if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
    const nanobind::gil_scoped_release released;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// A thread that has used TBB takes its locks at exit, and in a child a vanished thread may hold them.
void detach_from_tbb() {
  if (was_forked()) return;
#if TBB_INTERFACE_VERSION < 12060  // as on Ubuntu 22.04
  auto handle = tbb::task_scheduler_handle::get();
#else
  tbb::task_scheduler_handle handle{tbb::attach{}};
#endif
  tbb::finalize(handle, std::nothrow);
}

}  // namespace

ReleasedGil::ReleasedGil() {
  if (python_is_exiting) return;
  ++calls_without_gil;
  thread_ = PyEval_SaveThread();
}

ReleasedGil::~ReleasedGil() {
  if (thread_ == nullptr) return;
  PyEval_RestoreThread(thread_);
  --calls_without_gil;
}

void ReleasedGil::watch_for_exit() {
  nanobind::module_::import_("atexit").attr("register")(nanobind::cpp_function(wait_for_calls));
  const nanobind::module_ os = nanobind::module_::import_("os");
  os.attr("register_at_fork")(nanobind::arg("before") = nanobind::cpp_function(detach_from_tbb));
  // A child lacks the threads that were making calls, so their locks in TBB's allocator stay taken.
  after_fork([] {
    if (std::exchange(calls_without_gil, 0) > 0) skip_exit_handlers();
  });
}

}  // namespace pixelrace
