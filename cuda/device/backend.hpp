// What the CUDA and the CPU back end both offer. Work is queued in order; `download` and `finish` wait for
// it.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <variant>

#include "cuda/base/progress.hpp"
#include "cuda/kernels/clusters/blend.hpp"
#include "cuda/kernels/depth/fragments.hpp"
#include "cuda/kernels/depth/list.hpp"
#include "cuda/kernels/faults.hpp"
#include "cuda/kernels/photo.hpp"
#include "cuda/kernels/pixel/list.hpp"
#include "cuda/kernels/resolve.hpp"

namespace pixelrace {
namespace emu {
struct Module;
struct Launch;
}  // namespace emu

/// A back end calls one of these with (x, y) for each pixel of its `rect`.
using PixelPass = std::variant<ClearResults, PackCells, SpreadCentres, Resolve, Shade, UnderlayPhoto,
                               TallyPixels, TrackFlicker, PaintFaults, PaintCounts, AverageFrontPoints>;
/// A back end calls one of these with each index below its `count`.
using IndexPass = std::variant<CountFragments, WriteFragments, NearestPoints, DrawPreviews, SurveyPoints,
                               PaintPoints, UnpackPoints>;

/// The most memory operations that one call of a pass may make, give or take a small factor. Back ends
/// cut long work into pieces by it.
template <class Pass>
size_t cost_of(const Pass& pass) {
  if constexpr (requires { pass.cost(); }) {
    return pass.cost();
  } else {
    return 1;
  }
}

/// Tiles to draw, and a projection for each site that they name. All of those have the same rect. Both lists
/// are on the host. Outside of host memory a tile's colours must be ready made: Painter::Kind::kOwn.
struct TileBatch {
  std::span<const PaintedTile> tiles;
  std::span<const Projection> sites;
};

struct PassTime {
  const char* name;
  double ms;
};

/// The launches of a depth test, on a frame whose results are clear.
struct DrawFragments {
  DepthTest test;
  /// Only kOwnTest has a module.
  std::shared_ptr<const emu::Module> module;
  DepthFrame frame;
  /// For kOwnTest: the one allocation that holds all of the frame, and nothing else.
  void* allocation;
  int block_size;
  /// The seed picks the interleaving on the emulator.
  uint64_t seed;
};

/// The launches of a user's kernel on a GPU.
struct UserKernelCall {
  struct Buffer {
    /// `offset` is within the allocation, and `pointer` is where in a launch's arguments the address goes.
    size_t offset, bytes, pointer;
    bool is_read_only;
  };

  const emu::Module* module;
  /// It holds all of the buffers, and nothing else.
  void* allocation;
  std::vector<Buffer> buffers;
  const emu::Launch* launches;
  size_t launch_count;
};

struct UserKernelResult {
  std::string printed;
  /// The time runs from the start of the first launch to the end of the last.
  double ms;
};

/// Gives what a buffer takes of such an allocation. With the gap, the element past its end is in no buffer.
constexpr size_t padded_buffer_bytes(size_t bytes) { return blocks_for(bytes, size_t{256}) * 256 + 256; }
/// CUDA shares memory in pages of this size, and nothing else may lie in an allocation's last one.
constexpr size_t kIpcPageBytes = 2 << 20;

struct Abilities {
  /// The name is spelled as --backend has it.
  const char* name;
  std::string device;
  /// Back ends with the same number can read each other's buffers.
  int memory;
  /// Depth tests run on the emulator, whose races come from a seed.
  bool simulates_races;
  /// One more frame costs next to nothing, so frames are worth repeating, checking and warming up with.
  bool frames_are_cheap;
  /// The most points that it draws with a thread each while the window stays fluid.
  size_t live_points;

  static constexpr int kHostMemory = -1;
  bool works_in_host_memory() const { return memory == kHostMemory; }
};

class Backend : NonCopyable {
 public:
  explicit Backend(Abilities abilities) : abilities_(std::move(abilities)) {}
  virtual ~Backend() = default;

  const Abilities& abilities() const { return abilities_; }

  /// Long passes report to `progress`, which can cancel them. Null stops that.
  void watch(Progress* progress) { progress_ = progress; }
  Progress& progress() { return progress_ != nullptr ? *progress_ : unwatched_; }

  /// Throws DeviceMemoryError, with the figures, unless `bytes` more would fit.
  virtual void require_memory(size_t bytes, const std::string& purpose) = 0;
  virtual size_t free_memory() = 0;
  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory, size_t bytes) noexcept = 0;
  virtual void fill(void* memory, uint8_t value, size_t bytes) = 0;
  virtual void upload(void* to, const void* from, size_t bytes) = 0;
  virtual void download(void* to, const void* from, size_t bytes) = 0;

  virtual void paint(const PixelKernel& kernel, int width, int height, Rgba* pixels) = 0;
  virtual void run(const PixelPass& pass) = 0;
  virtual void run(const IndexPass& pass) = 0;
  /// Returns what the kernel printed. Throws emu::KernelError, which leaves the back end whole.
  virtual std::string draw_fragments(const DrawFragments& draw) = 0;
  /// Runs a task's kernel, and waits for it. A back end that simulates races has no need of this.
  virtual UserKernelResult run_user_kernel(const UserKernelCall& /*call*/) {
    throw std::logic_error("this back end runs users' kernels on the machine");
  }
  /// Leaves each pixel's nearest point in `cells`, which cover the projections' rect. Unless it `clears` them
  /// first, what they hold competes too.
  virtual void draw_clusters(const TileBatch& batch, Cell* cells, bool clears) = 0;
  /// Adds the colours of the points that lie close behind `centres`.
  virtual void sum_front_points(const TileBatch& batch, const Cell* centres, ColourSum* sums) = 0;
  /// The benchmark measures draw_clusters against this. It draws points of size 1, and `cells` must be clear.
  virtual void draw_baseline(const Point* points, size_t count, const Projection& projection,
                             Cell* cells) = 0;

  virtual void start_timing() = 0;
  /// Names the work since the last mark. `name` must be a literal.
  virtual void mark(const char* name) = 0;
  /// Waits for the work, and returns the marks since start_timing().
  virtual std::span<const PassTime> finish() = 0;

  static constexpr size_t kMaxMarks = 16;

 private:
  Abilities abilities_;
  Progress unwatched_;
  Progress* progress_ = nullptr;
};

inline double total_ms(std::span<const PassTime> passes) {
  double total = 0;
  for (const PassTime& pass : passes) total += pass.ms;
  return total;
}

}  // namespace pixelrace
