#include "app/cache/entry.hpp"

#include <set>
#include <utility>

#include "app/cache/manifest.hpp"
#include "app/cache/mapping.hpp"
#include "app/io/records/scalar.hpp"
#include "cuda/base/checksum.hpp"
#include "cuda/base/parallel.hpp"

namespace pixelrace {
namespace {

/// Raise it with any change to what a reader gives, or to the form of a tile or a manifest.
constexpr int kCacheVersion = 4;
/// The small arrays, then CBOR, and then a ManifestEnd.
constexpr const char* kManifestName = "manifest";

struct ManifestEnd {
  uint64_t cbor_offset, checksum;
};

Bytes map_named(const fs::path& path) { return map_file(File::open_to_read(path)); }

/// Null if it is damaged.
Json read_manifest(const Bytes& file) {
  if (file.size < sizeof(ManifestEnd)) return {};
  const size_t size = file.size - sizeof(ManifestEnd);
  const auto end = load<ManifestEnd>(file.as<char>() + size);
  if (end.cbor_offset >= size) return {};
  const std::span cbor(file.data() + end.cbor_offset, file.data() + size);
  return checksum_of(cbor) == end.checksum ? Json::from_cbor(cbor.begin(), cbor.end()) : Json();
}

class EntryChecker {
 public:
  EntryChecker(fs::path folder, Bytes manifest, Progress& progress)
      : folder_(std::move(folder)), manifest_(std::move(manifest)), progress_(progress) {}

  /// With `copies`, the array is put there, and holds on to no mapping of the entry.
  Bytes look_up(const Json& reference, Store* copies) {
    if (reference.is_null()) return {};
    Bytes bytes = reference.contains("name")
                      ? map_named(folder_ / reference.at("name").get<std::string>())
                      : part_of(manifest_, reference.at("offset"), reference.at("size"));
    if (copies != nullptr) bytes = copies->keep({bytes.data(), bytes.size});
    checksums_[bytes.data()] = reference.at("checksum");
    return bytes;
  }

  bool are_whole(const std::vector<Bytes>& arrays) const {
    std::atomic<bool> whole = true;
    parallel_each(arrays.size(), 1, [&](size_t i) {
      progress_.check();
      const Bytes& bytes = arrays[i];
      if (!bytes.empty() && checksum_of({bytes.data(), bytes.size}) != checksums_.at(bytes.data()))
        whole = false;
    });
    return whole;
  }

 private:
  fs::path folder_;
  Bytes manifest_;
  Progress& progress_;
  std::map<const uint8_t*, uint64_t> checksums_;
};

}  // namespace

EntryKey::EntryKey(const InputFile& file, const std::string& options)
    : file_name(file.path().string()), source(fs::weakly_canonical(file.path()).string()) {
  const std::string place = fmt::format("{}\n{}", source, options);
  name = fmt::format("{:016x}", checksum_of(bytes_in(place)));
  seal = fmt::format("{} {} {} {} {}", kCacheVersion, PIXELRACE_VERSION, file.identity(), file.fingerprint(),
                     place);
}

LayerPtr read_entry(const Cache& cache, const EntryKey& key, const FieldReader& read_fields, Store& scratch,
                    const std::function<void(LayerPtr)>& show, Progress& progress) try {
  const fs::path folder = cache.folder / (key.name + kEntryEnding);
  const Bytes file = map_named(folder / kManifestName);
  const Json manifest = read_manifest(file);
  if (manifest.is_null() || manifest.at("seal") != key.seal) return nullptr;
  EntryChecker checker(folder, file, progress);
  Store* copies = mapped_files() > cache.most_mappings ? &scratch : nullptr;
  Layer whole = layer_of(manifest, key.file_name,
                         [&](const Json& reference) { return checker.look_up(reference, copies); });
  if (manifest.at("defers-fields")) whole.read_fields = read_fields;
  std::error_code is_read_only;
  fs::last_write_time(folder, fs::file_time_type::clock::now(), is_read_only);

  std::vector<Bytes> remainders, columns;
  for (const Piece& piece : whole.pieces) {
    remainders.push_back(piece.remainders);
    for (const auto& [field, column] : piece.columns) columns.push_back(column.values);
  }
  if (!checker.are_whole(remainders)) return nullptr;
  // A damaged column can only give a wrong colour for a moment, but one of the wrong size could do more.
  for (const Piece& piece : whole.pieces) {
    for (const auto& [field, column] : piece.columns) {
      if (column.values.size != piece.points * column.value_bytes()) return nullptr;
    }
  }
  Layer part = whole;
  part.tiles.clear();
  part.summary.points = 0;
  while (part.tiles.size() < whole.tiles.size()) {
    std::vector<Bytes> arrays;
    for (size_t count = 0; count < 32 && part.tiles.size() < whole.tiles.size(); ++count) {
      const TilePtr& tile = part.tiles.emplace_back(whole.tiles[part.tiles.size()]);
      arrays.insert(arrays.end(), {tile->block, tile->rows});
      part.summary.points += tile->size();
    }
    if (!checker.are_whole(arrays)) return nullptr;
    show(std::make_shared<Layer>(part));
  }
  return checker.are_whole(columns) ? std::make_shared<Layer>(std::move(whole)) : nullptr;
} catch (const std::system_error&) {
  return nullptr;
} catch (const Json::exception&) {
  return nullptr;
}

EntryDraft::EntryDraft(const Cache& cache, EntryKey key, StorePtr scratch,
                       std::function<void(const std::string&)> complain)
    : DiskStore(cache, std::move(complain)),
      key_(std::move(key)),
      scratch_(std::move(scratch)),
      folder_(cache.folder / (random_name() + kDraftEnding)) {}

EntryDraft::~EntryDraft() {
  std::error_code is_left_for_a_trim;
  fs::remove_all(folder_, is_left_for_a_trim);
}

void EntryDraft::make_folder() {
  const std::lock_guard lock(draft_mutex_);
  if (fs::create_directories(folder_)) lock_ = lock_folder(folder_);
}

Bytes EntryDraft::write(std::span<const uint8_t> bytes) {
  if (!gets_its_own_file(bytes.size())) return scratch_->keep(bytes);
  const std::string name = random_name();
  // Another program may have cleared the cache. The entry is then lost, but the arrays still need a place.
  make_folder();
  const File file = create(folder_ / name);
  file.write_at(0, bytes);
  Bytes mapped = map_file(file);
  const Written written{name, checksum_of(bytes), mapped.memory};
  const std::lock_guard lock(draft_mutex_);
  written_[mapped.data()] = written;
  return mapped;
}

void EntryDraft::commit(const Layer& layer) try {
  if (has_failed()) return;
  std::set<fs::path> used;
  std::vector<std::pair<size_t, Bytes>> small_arrays;
  uint64_t size = 0, cbor_offset = 0;
  Json manifest = manifest_of(layer, key_.file_name, [&](const Bytes& bytes) {
    if (bytes.empty()) return Json();
    size += bytes.size;
    if (const auto own = written_.find(bytes.data());
        own != written_.end() && !own->second.mapping.expired()) {
      used.insert(folder_ / own->second.name);
      return Json{{"name", own->second.name}, {"checksum", own->second.checksum}};
    }
    const size_t offset = std::exchange(cbor_offset, on_a_cache_line(cbor_offset + bytes.size));
    small_arrays.emplace_back(offset, bytes);
    return Json{
        {"offset", offset}, {"size", bytes.size}, {"checksum", checksum_of({bytes.data(), bytes.size})}};
  });
  if (size >= cache().limit_bytes()) return;
  manifest["seal"] = key_.seal;
  manifest["defers-fields"] = static_cast<bool>(layer.read_fields);
  require_space(cbor_offset);
  make_folder();
  for (const fs::path& file : fs::directory_iterator(folder_)) {
    if (!used.contains(file)) fs::remove(file);
  }
  create(folder_ / kSourceName).write_at(0, bytes_in(key_.source));
  const File file = create(folder_ / kManifestName);
  for (const auto& [offset, bytes] : small_arrays) file.write_at(offset, {bytes.data(), bytes.size});
  const std::vector<uint8_t> cbor = Json::to_cbor(manifest);
  file.write_at(cbor_offset, cbor);
  file.write_at(cbor_offset + cbor.size(), bytes_in(std::array{ManifestEnd{cbor_offset, checksum_of(cbor)}}));
  // If this fails, another program has just put the same entry there.
  const fs::path entry = cache().folder / (key_.name + kEntryEnding);
  std::error_code ignored;
  fs::remove_all(entry, ignored);
  fs::rename(folder_, entry, ignored);
} catch (const std::system_error&) {
  return;  // the cloud is whole without its entry
}

}  // namespace pixelrace
