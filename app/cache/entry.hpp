// One file's layer in the cache: a folder with a file for each large array, and a manifest. That holds the
// small arrays, and the checksums of all.
#pragma once

#include <map>
#include <mutex>

#include "app/cache/disk_store.hpp"
#include "app/io/files/input_file.hpp"
#include "render/cloud/layer.hpp"

namespace pixelrace {

struct EntryKey {
  /// `options` are any that change what is read.
  EntryKey(const InputFile& file, const std::string& options);

  /// Of the entry's folder. A file that has changed keeps it, and so replaces its old entry.
  std::string name;
  /// All that the entry depends on.
  std::string seal;
  /// As the user gave it, and in full.
  std::string file_name, source;
};

/// Null unless the entry is there, is of this very file and is whole. Meanwhile `show` is given the tiles
/// that have been checked. `read_fields` is for a layer that had left some in the file. When mappings run
/// short, the arrays are copied to `scratch`.
LayerPtr read_entry(const Cache& cache, const EntryKey& key, const FieldReader& read_fields, Store& scratch,
                    const std::function<void(LayerPtr)>& show, Progress& progress);

/// A store whose arrays can become an entry. Otherwise they vanish as those of any DiskStore do.
class EntryDraft final : public DiskStore {
 public:
  /// Arrays that get no file of their own go to `scratch`.
  EntryDraft(const Cache& cache, EntryKey key, StorePtr scratch,
             std::function<void(const std::string&)> complain);
  ~EntryDraft() override;

  /// Does nothing if the layer is above the cache's limit, or the disk refuses it.
  void commit(const Layer& layer);

 private:
  struct Written {
    std::string name;
    uint64_t checksum;
    /// Once its array is gone, another may get its address.
    std::weak_ptr<const uint8_t> mapping;
  };

  Bytes write(std::span<const uint8_t> bytes) override;
  void make_folder();

  EntryKey key_;
  StorePtr scratch_;
  fs::path folder_;
  std::mutex draft_mutex_;
  File lock_;
  std::map<const uint8_t*, Written> written_;
};

}  // namespace pixelrace
