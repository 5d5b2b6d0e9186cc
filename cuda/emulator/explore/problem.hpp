#pragma once

#include <functional>
#include <set>

#include "cuda/emulator/device/device.hpp"

namespace pixelrace::emu {

/// What is wrong with a result.
struct Mistake {
  std::string text;
  /// These threads computed the wrong result, or should have computed the right one.
  std::vector<uint32_t> threads;
};

/// What the checker is asked about: the launches that wait on a device. They run in the order in which they
/// were made, so races between streams are not looked for.
struct Problem {
  Device device;
  /// Judges the memory as a run leaves it. Without a judge, any race fails the run.
  std::function<std::optional<Mistake>(const Device&)> judge;
  /// These buffers are the results, in which no unwritten value may be left.
  std::vector<Word> results;
  /// If this is set, it says in a few words what a thread works on.
  std::function<std::string(uint32_t thread)> role;
  /// The stepper shows these addresses before any thread has touched them.
  std::vector<Word> watched;
  /// A report ends with these sentences on likely slips in the setting up. They change no verdict.
  std::vector<std::string> notes;
  /// If there are any, these blocks of a program's launch run alone.
  std::set<uint64_t> blocks;

  uint64_t most_threads() const {
    uint64_t most = 0;
    for (const Launch& launch : device.launches()) most = greater(most, launch.threads());
    return most;
  }
};

}  // namespace pixelrace::emu
