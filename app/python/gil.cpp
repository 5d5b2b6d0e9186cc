#include "app/python/gil.hpp"

#include <chrono>
#include <thread>

#include "cuda/os/process.hpp"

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
  // A forked child has none of the threads that were making the calls.
  after_fork([] { calls_without_gil = 0; });
}

}  // namespace pixelrace
