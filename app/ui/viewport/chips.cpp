#include "app/ui/viewport/image_view.hpp"

#include "app/figures/style/widgets.hpp"
#include "app/state/filter_edits.hpp"
#include "app/ui/context/tools.hpp"

namespace pixelrace {
namespace {

/// Lays chips out from the left, and goes to a new line when one is full.
class ChipRow {
 public:
  explicit ChipRow(float width) : width_(width) {}

  /// A chip without `help` is a label, not a button. Returns whether it was clicked.
  bool add(const char* words, const char* help = nullptr, ImU32 ink = palette::kText) {
    const Typeset set(words);
    const ImVec2 padding(px(9), px(4)), text_size = ImGui::CalcTextSize(set);
    const ImVec2 size = text_size + padding * 2 + ImVec2(help != nullptr ? px(16) : 0, 0);
    if (used_ > 0 && used_ + size.x <= width_) {
      ImGui::SameLine(0, px(6));
    } else {
      used_ = 0;
    }
    used_ += size.x + px(6);
    ImGui::PushID(count_++);
    const bool pressed = ImGui::InvisibleButton("chip", size) && help != nullptr;
    ImGui::PopID();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 corner = ImGui::GetItemRectMin(), cross = corner + ImVec2(size.x - px(13), size.y / 2);
    list.AddRectFilled(corner, corner + size, help != nullptr ? palette::kSelected : palette::kCard, px(5));
    list.AddText(corner + padding, ink, set);
    for (const float side : {-px(4), px(4)}) {
      if (help != nullptr)
        list.AddLine(cross + ImVec2(side, px(4)), cross - ImVec2(side, px(4)),
                     ImGui::IsItemHovered() ? palette::kText : palette::kDim, px(15) / 10);
    }
    tooltip(help);
    return pressed;
  }

 private:
  float width_, used_ = 0;
  int count_ = 0;
};

/// "only ground" says more than "class=2".
std::string chip_text(const Filter& filter, const Summary& cloud) {
  const bool is_one_class = filter.spans.size() == 1 && filter.spans[0].min == filter.spans[0].max &&
                            std::fabs(filter.spans[0].min) < 256 &&
                            is_filter_of(filter, cloud, ClassCounter::kField);
  const char* name = is_one_class ? class_name(static_cast<int>(filter.spans[0].min)) : nullptr;
  if (name != nullptr) return filter.hides ? fmt::format("Hidden: {}", name) : fmt::format("Only {}", name);
  if (filter.spans.size() != 1 || filter.hides || filter.first || filter.last) return filter.text();
  const auto [low, high] = filter.spans[0];
  if (std::isinf(high))
    return std::isinf(low) ? fmt::format("Any {}", filter.field)
                           : fmt::format("{} from {}", filter.field, low);
  if (std::isinf(low)) return fmt::format("{} up to {}", filter.field, high);
  return low < high ? fmt::format("{} {} to {}", filter.field, low, high) : filter.text();
}

}  // namespace

float draw_chips(Ui& ui, ImVec2 at, float width) {
  const Model& model = ui.model();
  Scene& scene = ui.scene;
  Filtering& filtering = scene.filtering;
  const auto hidden = std::ranges::count(model.rules.hidden_layers, true);
  const bool hides_points = !filtering.filters.empty() || hidden > 0 || model.rules.hides_withheld ||
                            scene.clip.cuts() || scene.profile.cuts();
  if (!hides_points && !model.cloud->is_partial) return 0;

  begin_floating("chips", at, {0, 0}, {0, 0}, ImGuiWindowFlags_NoBackground);
  ChipRow row(width);
  if (model.cloud->is_partial) {
    row.add("Points are missing", nullptr, palette::kRacy);
    tooltip("A file is cut short or could not be read. The Cloud tab says which.");
  }
  const Filtering before = filtering;
  for (size_t i = 0; i < before.filters.size(); ++i) {
    if (row.add(chip_text(before.filters[i], *model.cloud).c_str(), "Remove this filter"))
      filtering.filters.erase(filtering.filters.begin() + static_cast<std::ptrdiff_t>(i));
  }
  if (hidden > 0 && row.add(Label("{} layer{} hidden", hidden, hidden == 1 ? "" : "s"), "Show every layer"))
    filtering.hidden_layers.clear();
  if (model.rules.hides_withheld &&
      row.add("Withheld points hidden", "Show the points that the file marks as deleted"))
    filtering.shows_withheld = true;
  if (filtering != before) hold_view(ui);
  if (scene.clip.cuts() && row.add("Clip box", "Turn it off. The box is kept.")) turn_clip(ui, false);
  if (scene.profile.cuts() && row.add("Profile", "Back to the plan. The line is kept."))
    show_profile(ui, false);
  if (hides_points)
    row.add(Label("{} of {} points", grouped(model.shown.count), grouped(model.cloud->size())));
  const float height = ImGui::GetCursorPosY();
  ImGui::End();
  return height;
}

}  // namespace pixelrace
