// The memory that a routine of cuBLAS reads and writes, with the checks that a kernel's accesses get.
#pragma once

#include "cuda/emulator/runtime/blas/blas.hpp"

namespace pixelrace::emu {

/// A matrix by columns, or a vector. It has `count` runs of `length` elements, whose starts are `pitch`
/// apart.
struct BlasArray {
  /// This is the parameter's name in NVIDIA's reference.
  const char* name;
  Word address;
  Type type;
  size_t length = 1, count = 1, pitch = 0;
  /// A vector with a negative step starts at its end.
  bool is_reversed = false;
};

/// A scalar of the host's is read at the call, and one on the device when its routine runs.
struct BlasScalar {
  BlasArray place;
  std::optional<double> value;
};

/// A routine whose turn has come. An access that is out of bounds is reported, and throws Failure.
class BlasRun {
 public:
  BlasRun(Context& context, const Work& work, Footprint& footprint)
      : context_(context), work_(work), footprint_(footprint) {}

  /// The values have no gaps between the runs. T is float or double.
  template <class T>
  std::vector<T> read(const BlasArray& array);
  template <class T>
  void write(const BlasArray& array, std::vector<T> values);
  double read(const BlasScalar& scalar) {
    return scalar.value ? *scalar.value : read<double>(scalar.place)[0];
  }
  std::vector<Word> read_pointers(const BlasArray& array);
  /// Reports a race if the two share an element.
  void require_apart(const BlasArray& result, const BlasArray& input);
  const Progress& progress() const { return context_.progress; }

 private:
  struct Located {
    size_t region;
    std::vector<Memory::Range> runs;
  };
  Located locate(const BlasArray& array, const char* verb);
  /// Calls visit(bytes, index of their first element) for each run.
  template <class Visit>
  void touch(const BlasArray& array, Touch how, const Visit& visit);
  void report(std::string_view kind, const std::string& what, const char* hint, const std::string& origin);

  Context& context_;
  const Work& work_;
  Footprint& footprint_;
};

/// A routine as it is called. What is wrong with its arguments is reported, and throws Failure.
class BlasCall {
 public:
  BlasCall(ApiCall& call, Word handle) : call_(call), handle_(blas_handle(call, handle)) {}

  size_t size(int given);
  bool is_transposed(int operation);
  BlasArray matrix(const char* name, Word address, Type type, int rows, int columns, int pitch);
  static BlasArray vector(const char* name, Word address, Type type, int count, int step);
  BlasScalar scalar(const char* name, Word address, Type type);

  void enqueue(std::function<void(BlasRun&)> routine);
  /// The same, for a routine that gives a number. If that goes to the host, the call waits for it.
  void enqueue(Word result, Type type, const std::function<double(BlasRun&)>& routine);

 private:
  WorkPtr issue(std::function<void(BlasRun&)> routine);

  ApiCall& call_;
  BlasHandle handle_;
};

}  // namespace pixelrace::emu
