#pragma once

#include "app/state/notices.hpp"
#include "app/ui/widgets/controls.hpp"
#include "render/core/coordinate_system.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

/// A number row has a slider, a box to type in and a reset button.
struct NumberRow {
  const char* label;
  const char* help;
  Range slider, limits;
  bool whole = false;
  bool is_default = false;
};

enum class Edit { kNone, kChanged, kReset };

/// Hints are what a panel knows about a setting that its description cannot.
struct RowHints {
  /// These values apply while the setting is automatic.
  std::span<const double> automatic;
  /// Each number's slider gets one of these ranges.
  std::span<const Range> sliders;
};

/// Draws controls for a scene's settings from their descriptions. Bad typing becomes a notice.
class SettingRows : NonCopyable {
 public:
  SettingRows(Scene& scene, Notices& notices);

  /// Returns whether the setting changed.
  bool row(std::string_view key, const RowHints& hints = {});
  Edit number(const NumberRow& row, double& value);
  /// A reset goes back to this scene, which in a level is that level's.
  Scene& defaults() { return default_scene_; }
  const SettingList& settings() const { return settings_; }

 private:
  Edit numbers(const Setting& setting, const Setting::Numbers& field, const RowHints& hints, bool is_default);
  Edit typed(const Setting& setting, bool is_default);

  const Scene& scene_;
  Notices& notices_;
  Scene default_scene_;
  SettingList settings_, defaults_;
};

/// Returns a slider's range with some room beyond both values.
inline Range widened(double low, double high, double share) {
  const double margin = high != low ? std::fabs(high - low) * share : 1;
  return {std::min(low, high) - margin, std::max(low, high) + margin};
}

/// Starts a row, and returns the width that is left for its control.
float row_label(const char* label, const char* help);
/// Draws a labelled row of buttons, of which one is chosen. Returns the one that was clicked.
std::optional<size_t> segments_row(const char* label, const char* help, Names names, size_t chosen);
/// Chooses the `name` of a unit. An empty name is automatic, and stands for `otherwise`. Returns whether it
/// changed.
bool unit_row(const char* label, const char* help, std::string& name, const std::optional<Unit>& otherwise);

}  // namespace pixelrace
