#pragma once

#include "app/state/job.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

/// Counts a cloud's classes beside the window, since a large cloud must first read them from its files.
class ClassCounter {
 public:
  static inline const std::string kField = "classification";

  /// Empty until they are counted, and if that fails. Asking starts the count.
  const std::vector<Category>& of(const Model& model) {
    if (model.cloud != cloud_.lock()) {
      cloud_ = model.cloud;
      classes_.clear();
      job_.drop();
      if (model.cloud->is_complete && model.cloud->has_field(kField)) {
        job_.start([cloud = model.cloud, columns = model.columns](Progress& progress) {
          return count_categories(*cloud, kField, columns->of(*cloud, kField, progress), progress);
        });
        update(std::chrono::milliseconds(10));
      }
    }
    return classes_;
  }

  /// Returns whether it is still counting.
  bool update(std::chrono::milliseconds timeout = {}) {
    try {
      if (auto counted = job_.poll(timeout)) classes_ = std::move(*counted);
    } catch (const std::exception&) {
      classes_.clear();  // a filter on them would meet the same failure, and say so
    }
    return job_.is_running();
  }

  /// Returns whether it has ended.
  bool stop_work() {
    job_.drop();
    return job_.is_quiet();
  }

 private:
  std::weak_ptr<const Cloud> cloud_;
  std::vector<Category> classes_;
  LatestJob<std::vector<Category>> job_;
};

}  // namespace pixelrace
