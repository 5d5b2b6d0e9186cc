#pragma once

#include <deque>

#include "render/cloud/pieces.hpp"
#include "render/cloud/tiler.hpp"
#include "render/core/thread_pool.hpp"

namespace pixelrace {

/// What the layers of one cloud share while they are built.
struct BuildContext {
  BuildContext(bool on_gpu, Progress& watched, PackingOrder order = PackingOrder::kSpatial)
      : tiler(on_gpu, order), pool(on_gpu ? 680 << 20 : 300 << 20), progress(watched) {}

  Tiler tiler;
  /// A GPU leaves the host's cores idle unless many pieces are under way.
  ThreadPool pool;
  Progress& progress;
  /// Rises whenever a layer has gained points.
  std::atomic<uint64_t> changes = 0;
};

/// Builds one layer, as tasks of the context's thread pool.
class LayerBuilder {
 public:
  /// Layers of a lower `number` come first. One that `is_alone` in its cloud and has one piece is packed on
  /// the host, which has no GPU to wait for and always packs alike.
  LayerBuilder(BuildContext& context, size_t number, bool is_alone)
      : context_(context), number_(number), is_alone_(is_alone) {}

  /// Posts work that must come before this layer's later work.
  void post(std::function<void()> work);
  /// `when_built` is called on one of the pool's threads.
  void build(PieceSource source, StorePtr store, std::function<void(const Layer&)> when_built = {});
  /// Takes a layer that comes ready made, perhaps a part at a time.
  void show(LayerPtr layer);

  /// What there is so far, or null.
  LayerPtr layer();
  /// The Error that ended it, or null. That leaves the cloud's other layers to go on.
  std::exception_ptr failure();

 private:
  struct Built {
    Summary summary;
    Piece piece;
    std::vector<TilePtr> tiles;
  };

  struct Step {
    /// Decides which of several failures is told.
    size_t rank;
    size_t bytes;
    std::function<void()> work;
  };

  /// The last step to end calls `next`.
  void run_steps(std::vector<Step> steps, void (LayerBuilder::*next)());
  /// Does nothing if a step of this rank or a lower has failed.
  void attempt(size_t rank, const std::function<void()>& work);
  void close();
  Step reading_of(size_t piece);
  void read_last();
  void read_outdated();
  void regroup();
  void finish();
  Layer gather(bool is_whole) const;

  BuildContext& context_;
  size_t number_;
  bool is_alone_;
  PieceSource source_;
  StorePtr store_;
  std::function<void(const Layer&)> when_built_;
  std::atomic<size_t> steps_left_ = 0;
  /// The whole layer, less the tiles that regrouping replaces, and what it puts in their place.
  Layer whole_;
  std::deque<std::vector<TilePtr>> regrouped_;

  std::mutex mutex_;
  std::vector<std::optional<Built>> built_;
  /// Null if it has to be gathered again.
  LayerPtr shown_;
  std::exception_ptr failure_;
  std::atomic<size_t> failed_rank_ = SIZE_MAX;
};

}  // namespace pixelrace
