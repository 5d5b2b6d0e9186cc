#include "app/loading/load_cloud.hpp"

#include <fmt/ranges.h>

#include "app/cache/entry.hpp"
#include "app/io/images/raster_files.hpp"
#include "app/loading/inputs.hpp"
#include "cuda/base/error.hpp"
#include "render/cloud/layer_builder.hpp"
#include "render/model/paint.hpp"

namespace pixelrace {
namespace {

/// A file with fewer points is read about as fast as its entry would be.
constexpr uint64_t kLeastCachedPoints = 10'000;

class Loader {
 public:
  Loader(const LoadRequest& request, const LoadResources& resources, Progress& progress)
      : request_(request),
        cache_(resources.cache),
        inputs_(request, progress),
        is_large_(inputs_.weight() >= resources.large_bytes),
        is_sorted_(is_large_ || !request.is_drawn_once),
        context_(resources.on_gpu && is_large_, progress,
                 is_sorted_ ? PackingOrder::kSpatial : PackingOrder::kAsGiven) {
    const bool spills = is_large_ && cache_.is_usable();
    scratch_ = spills ? std::make_shared<DiskStore>(cache_, note_cache_failure()) : std::make_shared<Store>();
    for (size_t index = 0; index < inputs_.size(); ++index)
      builders_.emplace_back(context_, index, inputs_.size() == 1);
    const Cloud* earlier = inputs_.are_thinned() ? nullptr : request.earlier.get();
    for (size_t layer = 0; earlier != nullptr && layer < earlier->layers.size(); ++layer)
      earlier_layers_[{earlier->names[layer].path, earlier->names[layer].scan}] = layer;
  }

  CloudPtr load(const CloudWatcher& watcher) {
    if (!request_.photo.empty()) {
      const InputFile file(request_.photo);
      photo_fingerprint_ = file.fingerprint();
      photo_ = std::make_shared<Image>(read_picture(file));
    }
    if (inputs_.are_files()) {
      for (size_t index = 0; index < inputs_.size(); ++index)
        builders_[index].post([this, index] { start_file(index); });
    } else {
      builders_[0].build(inputs_.other_pieces(), scratch_);
    }
    context_.pool.finish([&] {
      if (!watcher) return;
      refresh_partial();
      if (partial_ != nullptr) watcher(partial_);
    });
    if (has_written_) trim_cache(cache_, cache_.limit_bytes());
    return gather(true);
  }

 private:
  /// The first failure to write to the cache.
  struct CacheWarning {
    std::mutex mutex;
    std::string text;
  };

  /// The scratch store outlives the load, so its callback shares the warning.
  std::function<void(const std::string&)> note_cache_failure() const {
    return [warning = cache_warning_](const std::string& text) {
      const std::lock_guard lock(warning->mutex);
      if (warning->text.empty()) warning->text = text;
    };
  }

  bool may_cache() const { return cache_.is_usable() && !inputs_.are_thinned() && is_sorted_; }
  EntryKey key_of(size_t index, const InputFile& file) const {
    const ReadOptions options = inputs_.read_options(index);
    // The ending can decide the format.
    return {file, fmt::format("{}\n{}\n{}", file.path().filename().string(), fmt::join(options.columns, ","),
                              options.part)};
  }

  bool take_from_cache(size_t index) {
    LayerBuilder& builder = builders_[index];
    const InputFile file(inputs_.path(index));
    inputs_.require_unchanged(index, file);
    const LayerPtr layer = read_entry(
        cache_, key_of(index, file), CloudFile::field_reader(file, inputs_.read_options(index)), *scratch_,
        [&](LayerPtr part) { builder.show(std::move(part)); }, context_.progress);
    builder.show(serves(layer) ? layer : nullptr);
    // Each of a file's scans counts for its share.
    if (serves(layer)) context_.progress.advance(file.size() * request_.inputs.size() / inputs_.size());
    return serves(layer);
  }

  bool serves(const LayerPtr& layer) const {
    return layer != nullptr && (layer->is_lone || layer->pieces.size() > 1 || inputs_.size() > 1);
  }

  /// Adding or removing a file leaves the others as they are.
  bool take_from_earlier(size_t index) {
    const LayerName& name = inputs_.name(index);
    const auto found = earlier_layers_.find({name.path, name.scan});
    if (found == earlier_layers_.end()) return false;
    const Cloud& earlier = *request_.earlier;
    const size_t layer = found->second;
    if (!serves(earlier.layers[layer]) ||
        earlier.fingerprints[earlier.names[layer].input] != inputs_.fingerprints()[name.input])
      return false;
    builders_[index].show(earlier.layers[layer]);
    return true;
  }

  void start_file(size_t index) {
    context_.progress.check();
    if (take_from_earlier(index) || (may_cache() && take_from_cache(index))) return;
    const std::shared_ptr<CloudFile> file = inputs_.open(index);
    const Reading& reading = file->reading();
    const bool has_colour = reading.layout.colour_coding != ColourCoding::kNone;
    PieceOptions options{inputs_.most_points_of(index)};
    if (is_large_) options.fields = fields_to_colour_by(request_.colour_by, has_colour);
    PieceSource source = file->pieces(options);
    if (!may_cache() || !(is_large_ || reading.is_compressed) || reading.slots < kLeastCachedPoints)
      return builders_[index].build(std::move(source), scratch_);
    // Drafts that were abandoned may be what fills the disk.
    if (!has_written_.exchange(true)) trim_cache(cache_, cache_.limit_bytes());
    // A small cloud loses little without its entry, so a failure needs no warning.
    const auto draft = std::make_shared<EntryDraft>(cache_, key_of(index, file->file()), scratch_,
                                                    is_large_ ? note_cache_failure() : nullptr);
    builders_[index].build(std::move(source), draft, [draft](const Layer& layer) { draft->commit(layer); });
  }

  CloudPtr gather(bool is_whole) {
    std::vector<LayerPtr> layers;
    std::vector<LayerName> names;
    std::vector<std::exception_ptr> failures;
    for (size_t index = 0; index < builders_.size(); ++index) {
      failures.push_back(builders_[index].failure());
      if (LayerPtr layer = builders_[index].layer()) {
        layers.push_back(std::move(layer));
        names.push_back(inputs_.name(index));
      }
    }
    auto cloud = std::make_shared<Cloud>(std::move(layers), scratch_, is_whole);
    cloud->names = std::move(names);
    inputs_.account_for(failures, *cloud, cloud->layers.empty() ? nullptr : &cloud->layers[0]->summary);
    cloud->fingerprints = inputs_.fingerprints();
    cloud->photo = photo_;
    if (photo_ != nullptr) cloud->fingerprints.push_back(photo_fingerprint_);
    if (inputs_.are_thinned() || !inputs_.are_files())
      cloud->points_in_files = std::max(inputs_.points_in_files(), cloud->points);
    const std::lock_guard lock(cache_warning_->mutex);
    if (!cache_warning_->text.empty()) cloud->warnings.push_back(cache_warning_->text);
    return cloud;
  }

  /// Partial clouds come ever more seldom, since each is drawn by the cores that the load needs. A small
  /// cloud is soon whole.
  void refresh_partial() {
    const Clock::time_point now = Clock::now();
    const auto pause = std::min<Clock::duration>((now - started_) / 8, std::chrono::seconds(2));
    if (!is_large_ || context_.changes == changes_seen_ || (partial_ != nullptr && now - refreshed_ < pause))
      return;
    changes_seen_ = context_.changes;
    refreshed_ = now;
    if (CloudPtr cloud = gather(false); cloud->size() > 0) partial_ = std::move(cloud);
  }

  const LoadRequest& request_;
  Cache cache_;
  Inputs inputs_;
  bool is_large_, is_sorted_;
  std::shared_ptr<CacheWarning> cache_warning_ = std::make_shared<CacheWarning>();
  StorePtr scratch_;
  BuildContext context_;
  std::deque<LayerBuilder> builders_;
  /// The earlier cloud's layers, by their paths and scans.
  std::map<std::pair<std::string, size_t>, size_t> earlier_layers_;
  std::atomic<bool> has_written_ = false;
  std::shared_ptr<const Image> photo_;
  std::string photo_fingerprint_;

  CloudPtr partial_;
  uint64_t changes_seen_ = 0;
  Clock::time_point started_ = Clock::now(), refreshed_;
};

}  // namespace

CloudPtr load_cloud(const LoadRequest& request, const LoadResources& resources, Progress& progress,
                    const CloudWatcher& watcher) {
  try {
    return Loader(request, resources, progress).load(watcher);
  } catch (const std::bad_alloc&) {
    if (request.inputs.empty()) throw;
    throw Error(fmt::format("{}{}: not enough memory for the points", request.inputs[0].string(),
                            request.inputs.size() > 1 ? " and the other files" : ""));
  }
}

}  // namespace pixelrace
