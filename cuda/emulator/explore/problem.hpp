#pragma once

#include <functional>

#include "cuda/emulator/device/address_space.hpp"

namespace pixelrace::emu {

/// A buffer as it starts.
struct Array {
  std::string name;
  std::vector<uint8_t> bytes;
  Element element;
  bool is_read_only = false;
};

inline Region region_of(Array& array) {
  return {array.name, array.bytes.data(), array.bytes.size(), array.element, array.is_read_only};
}

/// What is wrong with a result.
struct Mistake {
  std::string text;
  /// The threads whose work it concerns.
  std::vector<uint32_t> threads;
};

/// Launches, one after another, on some buffers.
struct Problem {
  ModulePtr module;
  std::vector<Array> arrays;
  std::vector<Launch> launches;
  /// A task's: where in a launch's arguments the address of each array stands.
  std::vector<size_t> pointers;
  /// A task's: judges the arrays as they end. Without one, any race is a failure.
  std::function<std::optional<Mistake>(std::span<const Region>)> judge;
  /// A task's: what a thread of a launch works on, in a few words.
  std::function<std::string(size_t launch, uint32_t thread)> role;

  /// Addresses that the stepper shows before anyone has touched them.
  std::vector<Word> watched;
  /// Sentences on what looks like a slip in the setting up. They change no verdict.
  std::vector<std::string> notes;

  /// Returns its address.
  Word add(Array array) {
    arrays.push_back(std::move(array));
    return far_address(module->variables.size() + arrays.size() - 1);
  }
  uint64_t most_threads() const {
    uint64_t most = 0;
    for (const Launch& launch : launches) most = greater(most, launch.threads());
    return most;
  }
};

}  // namespace pixelrace::emu
