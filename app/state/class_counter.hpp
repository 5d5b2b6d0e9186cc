#pragma once

#include "app/state/job.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

/// Counts a cloud's classes in the background, since a large cloud must first read them from its files.
class ClassCounter {
 public:
  static inline const std::string kField = "classification";

  /// The first call starts the count. The list is empty until that ends, and stays empty if it fails.
  const std::vector<Category>& of(const Model& model) {
    if (model.cloud != cloud_.lock()) {
      cloud_ = model.cloud;
      classes_.clear();
      job_.cancel();
      if (model.cloud->is_complete && model.cloud->has_field(kField)) {
        job_.start([cloud = model.cloud, columns = model.columns](Progress& progress) {
          return count_categories(*cloud, kField, columns->of(*cloud, kField, progress), progress);
        });
        update(std::chrono::milliseconds(10));
      }
    }
    return classes_;
  }

  /// Collects a finished count. Returns whether the count still runs.
  bool update(std::chrono::milliseconds timeout = {}) {
    try {
      if (auto counted = job_.poll(timeout)) classes_ = std::move(*counted);
    } catch (const std::exception&) {
      classes_.clear();  // A filter on the classes would report the same failure.
    }
    return job_.is_running();
  }

  /// Cancels the count. Returns whether its thread has ended.
  bool stop_work() {
    job_.cancel();
    return job_.all_ended();
  }

 private:
  std::weak_ptr<const Cloud> cloud_;
  std::vector<Category> classes_;
  LatestJob<std::vector<Category>> job_;
};

}  // namespace pixelrace
