#pragma once

#include <map>

#include "app/scene/task_file.hpp"
#include "cuda/emulator/checks/cost.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// Version 2 adds a level's "mistakes", which may be left out.
constexpr StoredFormat kCourseFormat{"pixelrace-course", 2};

struct Level : Assignment {
  enum class Kind : uint8_t { kWrite, kMend, kBreak };
  static constexpr std::array kKindNames{"write", "mend", "break"};

  /// A cost that may be at most `factor` times the solution's.
  struct Goal {
    const emu::CostFacts* cost;
    double factor;
  };

  /// For each element, named as the stepper shows it, this is a value.
  using Memory = std::map<std::string, std::string>;

  /// Students often go wrong like this kernel or, in a level to break, leave memory like this.
  struct UsualMistake {
    std::string text;
    Memory memory;
    std::string advice;
  };

  Kind kind = Kind::kWrite;
  /// Shown once it is passed.
  std::string moral;
  std::vector<Goal> goals;
  /// Of a level to break: what memory must end as, in the stepper's words. If empty, any wrong result will
  /// do.
  Memory target;
  std::vector<UsualMistake> mistakes;
  /// With the starter for its kernel.
  Scene scene;

  /// What its progress is kept under.
  const std::string& key() const { return scene.kernel.level; }
};

struct Course {
  std::string name, title;
  /// Never empty.
  std::vector<Level> levels;
  /// What was read for it.
  std::vector<fs::path> files;

  /// Null if there is none.
  const Level* level_with(const std::string& key) const;
};

Course course_from_json(const Json& json, const fs::path& file);
const Course& built_in_course();
/// Of one level.
Course course_of(const Assignment& assignment);

}  // namespace pixelrace
