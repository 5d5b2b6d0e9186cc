// One call of the runtime's API, and the table of those that exist. The build reads the names in each `add(`,
// and gives the preloaded library a function for each.
#pragma once

#include "cuda/emulator/runtime/context.hpp"

namespace pixelrace::emu {

/// What the runtime keeps for each thread of the host.
struct HostThread {
  Connection& connection;
  Status last_error = Status::kSuccess;
  /// Each launch that has failed since the thread last asked for its error, with why and how often.
  std::map<Site, std::pair<std::string, size_t>> unheard;
  std::optional<StreamId> own_stream;
  bool runs_callbacks = false;
  Capture::Mode capture_mode = Capture::Mode::kGlobal;
  /// Its latest capture gave no graph for this reason, and it has yet to show that it copes with that.
  std::optional<Finding> failed_capture;
};

struct ApiCall {
  Context& context;
  HostThread& thread;
  /// The name has no ending such as _ptsz.
  std::string name;
  Site site;
  /// Stream 0 is the thread's own default stream, and not the legacy one.
  bool is_per_thread;
  /// The name had an ending such as _v2.
  int version = 1;

  /// The later form of a call about edges has one more parameter.
  bool has_edge_data() const { return context.major_version > 12 || version > 1; }
  /// Does the work of another call, under this one's name.
  void run_as(const std::string& other, const decltype(preload::Request::words)& words);
  /// Puts the bytes where the program can read them, and returns their address there.
  Word lend(std::span<const uint8_t> bytes);

  /// Throws Failure for a handle that is no live stream.
  StreamId stream(Word handle);
  /// No right program does this. Reports it, and throws Failure. `what` follows the call's name.
  [[noreturn]] void misuse(Status status, std::string_view kind, const std::string& what,
                           const std::string& hint, const std::string& origin = "",
                           std::vector<std::pair<Word, size_t>> ranges = {});
  [[noreturn]] void lack(const std::string& what);

  /// These two throw Failure where the program has no memory.
  void read_bytes(Word address, std::span<uint8_t> into);
  void write_bytes(Word address, std::span<const uint8_t> from);
  template <class T>
  T read(Word address) {
    T value{};
    read_bytes(address, {reinterpret_cast<uint8_t*>(&value), sizeof value});
    return value;
  }
};

/// A parameter through which a call gives a result.
template <class T>
struct Out {
  ApiCall& call;
  Word address;

  void set(const T& value) const {
    call.write_bytes(address, {reinterpret_cast<const uint8_t*>(&value), sizeof value});
  }
  void set_if_asked(const T& value) const {
    if (address != 0) set(value);
  }
};

template <class T>
std::vector<uint8_t> bytes_in(const T& value) {
  const auto* first = reinterpret_cast<const uint8_t*>(&value);
  return {first, first + sizeof value};
}

inline void require(bool holds, Status otherwise = Status::kInvalidValue) {
  if (!holds) throw Failure(otherwise);
}

class CallTable {
 public:
  /// Most calls fail once a kernel has faulted.
  enum class Needs : uint8_t { kWorkingDevice, kNothing };
  struct Row {
    std::function<void(ApiCall&, std::span<const Word>)> run;
    Needs needs;
  };

  /// The function takes a ApiCall& and then the call's own parameters, each of one word.
  template <class Function>
  void add(const char* name, Function function, Needs needs = Needs::kWorkingDevice) {
    rows_[name] = {typed(+function), needs};
  }
  /// The same, for a call that the preloaded library defines by hand.
  template <class Function>
  void add_special(const char* name, Function function) {
    add(name, function);
  }
  const Row* find(const std::string& name) const {
    const auto found = rows_.find(name);
    return found == rows_.end() ? nullptr : &found->second;
  }

 private:
  template <class T>
  static T parameter(ApiCall& call, Word word) {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      return static_cast<T>(word);
    } else {
      return {call, word};
    }
  }
  template <class... Parameters>
  static auto typed(void (*function)(ApiCall&, Parameters...)) {
    return [function](ApiCall& call, [[maybe_unused]] std::span<const Word> words) {
      [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
        function(call, parameter<Parameters>(call, words[kIndex])...);
      }
      (std::index_sequence_for<Parameters...>());
    };
  }

  std::map<std::string, Row> rows_;
};

/// Copies as cudaMemcpy2D does, or as its other form if the call's name ends in Async.
void copy_rows(ApiCall& call, Word to, size_t to_pitch, Word from, size_t from_pitch, size_t width,
               size_t height, bool is_to_the_device, Word stream);

void add_device_calls(CallTable& table);
void add_allocation_calls(CallTable& table);
void add_copy_calls(CallTable& table);
void add_stream_calls(CallTable& table);
void add_launch_calls(CallTable& table);
void add_array_calls(CallTable& table);
void add_texture_calls(CallTable& table);
void add_graphics_calls(CallTable& table);
void add_capture_calls(CallTable& table);
void add_graph_calls(CallTable& table);
void add_graph_node_calls(CallTable& table);
const CallTable& call_table();

/// Handles are these plus an index, so that most stray values are no handle.
constexpr Word kFirstStreamHandle = 0x5700'0000'0000, kFirstEventHandle = 0x5E00'0000'0000;
constexpr size_t kMultiprocessors = 4;

}  // namespace pixelrace::emu
