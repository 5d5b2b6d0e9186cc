#include "app/figures/overlays.hpp"
#include "app/figures/style/widgets.hpp"
#include "app/state/filter_edits.hpp"
#include "app/ui/context/tools.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/widgets/controls.hpp"

namespace pixelrace {
namespace {

constexpr const char* kReturnField = "return_number";

void draw_class_rows(Ui& ui, Filtering& filtering) {
  const CategoryList list{*ui.model().cloud, ClassCounter::kField, ui.classes.of(ui.model())};
  constexpr size_t kMostRows = 9;
  const bool scrolls = list.categories.size() > kMostRows;
  if (scrolls) ImGui::BeginChild("classes", {0, (kMostRows - 0.5F) * ImGui::GetFrameHeightWithSpacing()});
  for (const Category& category : list.categories) {
    const int code = category.code;
    ImGui::PushID(code);
    bool is_shown = list.is_shown(filtering, code);
    ImGui::PushStyleColor(ImGuiCol_CheckMark, opaque(look_up_class(class_table().data(), code)));
    bool toggles = ImGui::Checkbox("##shown", &is_shown);
    ImGui::PopStyleColor();
    ImGui::SameLine();
    const Label count("{}", grouped(category.count));
    const float room = ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(count).x - px(62);
    toggles |=
        clipped_text(category_label(list.field, code), room, is_shown ? palette::kText : palette::kDim);
    ImGui::SameLine();
    text(count, palette::kDim);
    ImGui::SameLine();
    const bool is_alone = list.is_alone(filtering, code) && list.categories.size() > 1;
    if (button(is_alone ? "all" : "only", is_alone ? "Show every class." : "Show this class alone.", -FLT_MIN,
               list.categories.size() > 1))
      list.show_alone(filtering, code);
    if (toggles) list.toggle(filtering, code);
    ImGui::PopID();
  }
  if (scrolls) ImGui::EndChild();
}

bool is_of_first_or_last(const Filter& filter) {
  return filter.spans.empty() && !filter.hides && filter.first != filter.last;
}

void draw_return_row(const Cloud& cloud, Filtering& filtering) {
  const std::optional<std::string> field = field_meant_by(cloud, kReturnField);
  if (!field) return;
  size_t chosen = 0;
  for (const Filter& filter : filtering.filters) {
    if (is_filter_of(filter, cloud, *field)) chosen = !is_of_first_or_last(filter) ? 3 : filter.first ? 1 : 2;
  }
  const float width = row_label(
      "Returns", "The first return of a pulse is the top of things, and the last often the ground.");
  const std::optional<size_t> clicked =
      segments("returns", std::array{"all", "first", "last"}, chosen, width);
  if (!clicked) return;
  remove_filters_of(*field, cloud, filtering);
  if (*clicked > 0)
    filtering.filters.push_back({.field = "return", .first = *clicked == 1, .last = *clicked == 2});
}

/// Draws a histogram that is lit where the filter passes. A drag across it gives a new range, and one that
/// begins on an end of the filter's range moves that end. An end that is dragged off the side is open.
std::optional<Range> range_picker(const Histogram& histogram, const Filter& filter) {
  const ImVec2 corner = ImGui::GetCursorScreenPos(),
               size(std::max(ImGui::GetContentRegionAvail().x, 1.0F), px(52));
  ImGui::InvisibleButton("histogram", size + ImVec2(0, ImGui::GetFontSize()));
  tooltip("Drag across it to set the range.");
  const double span = histogram.high - histogram.low, half = histogram.is_whole ? 0.5 : 0;
  if (!(span > 0)) return std::nullopt;
  const auto x_of = [&](double value) {
    return std::round(corner.x +
                      size.x * static_cast<float>(clamped((value - histogram.low) / span, 0.0, 1.0)));
  };
  const auto value_at = [&](float x) {
    const double share = (x - corner.x) / size.x, value = histogram.low + share * span;
    if (share <= 0 || share >= 1) return share <= 0 ? -HUGE_VAL : HUGE_VAL;
    return histogram.is_whole ? std::round(value) + 0.0
                              : std::strtod(rounded_number(value, 3 * span), nullptr);
  };

  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(corner, corner + size, palette::kBar, px(3));
  const double tallest = std::max(std::ranges::max(histogram.bins), 1U),
               each = span / static_cast<double>(histogram.bins.size());
  for (size_t bin = 0; bin < histogram.bins.size(); ++bin) {
    // Heights go by the square root, so that the thin tails still show.
    const float height =
        std::ceil((size.y - px(3)) * static_cast<float>(std::sqrt(histogram.bins[bin] / tallest)));
    const double from = histogram.low + static_cast<double>(bin) * each, middle = from + each / 2;
    list.AddRectFilled({x_of(from), corner.y + size.y - height}, {x_of(from + each) - 1, corner.y + size.y},
                       filter.passes(histogram.is_whole ? std::round(middle) : middle) ? palette::kAccent
                                                                                       : palette::kHovered);
  }
  const Label low = rounded_number(histogram.low + half, 10 * span),
              high = rounded_number(histogram.high - half, 10 * span);
  list.AddText({corner.x, corner.y + size.y}, palette::kDim, low);
  list.AddText(corner + size - ImVec2(ImGui::CalcTextSize(high).x, 0), palette::kDim, high);

  const bool has_ends = filter.spans.size() == 1 && !filter.hides;
  const Range now = has_ends ? filter.spans[0] : Range{-HUGE_VAL, HUGE_VAL};
  const float pointer = ImGui::GetMousePos().x, left = x_of(now.min - half), right = x_of(now.max + half);
  for (const float x : {left, right - px(2)}) {
    if (has_ends) list.AddRectFilled({x, corner.y}, {x + px(2), corner.y + size.y}, palette::kText);
  }
  const bool is_on_left = std::fabs(pointer - left) < px(6), is_on_right = std::fabs(pointer - right) < px(6);
  if (ImGui::IsItemHovered() && (is_on_left || is_on_right)) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  static double fixed_end = 0;  // Only one range is dragged at a time.
  if (ImGui::IsItemActivated()) fixed_end = is_on_left ? now.max : is_on_right ? now.min : value_at(pointer);
  if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(0, px(2))) return std::nullopt;
  const Range dragged{std::min(fixed_end, value_at(pointer)), std::max(fixed_end, value_at(pointer))};
  return dragged.min == HUGE_VAL || dragged.max == -HUGE_VAL ? std::nullopt : std::optional(dragged);
}

/// Returns false if the user removed the filter.
bool draw_filter(Ui& ui, Filter& filter, const std::string& field) {
  const Model& model = ui.model();
  const std::optional<glm::dvec3> direction = direction_of(*model.cloud, field, model.up());
  const float start = ImGui::GetCursorPosX();
  clipped_text(name_with_unit(field.c_str(), direction ? model.survey.unit_along(*direction) : std::nullopt),
               px(120), palette::kText);
  ImGui::SameLine(start + px(126));
  const std::string whole = filter.text(), list = whole.substr(filter.field.size() + (filter.hides ? 0 : 1));
  if (const auto typed =
          typed_box(list == ".." ? "any" : list.c_str(), ImGui::GetContentRegionAvail().x - px(26))) {
    const std::string words = *typed == "any" || typed->empty() ? ".." : *typed;
    ui.bench.notices.attempt(
        [&] { filter = Filter::parse(filter.field + (words.starts_with("!=") ? "" : "=") + words); });
  }
  tooltip("A range such as 410..450, or a list such as 3,4,5. Begin with != to hide those instead.");
  ImGui::SameLine();
  if (icon_button(Icon::kClose, "Remove this filter")) return false;
  const auto histogram = std::ranges::find(model.histograms, field, &Histogram::field);
  if (histogram == model.histograms.end()) return true;
  if (const std::optional<Range> span = range_picker(*histogram, filter)) filter = {filter.field, {*span}};
  return true;
}

void draw_field_chooser(const Cloud& cloud, Filtering& filtering) {
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (!ImGui::BeginCombo("##add", "Filter by a field…", ImGuiComboFlags_HeightLarge)) return;
  std::vector<std::string> fields = filter_fields(cloud);
  std::ranges::stable_partition(fields, [](const std::string& field) { return field == "z"; });
  int id = 0;
  for (const std::string& field : fields) {
    if (field == ClassCounter::kField || field == kWithheldField) continue;  // They have their own rows.
    if (list_item(id++, field.c_str(), false)) filtering.filters.push_back({field, {{-HUGE_VAL, HUGE_VAL}}});
  }
  ImGui::EndCombo();
}

}  // namespace

void draw_filter_rows(Ui& ui) {
  const Cloud& cloud = *ui.model().cloud;
  Filtering& filtering = ui.scene.filtering;
  const Filtering before = filtering;
  heading("Filters");
  draw_class_rows(ui, filtering);
  draw_return_row(cloud, filtering);
  if (cloud.has_field(kWithheldField)) ui.rows.row("withheld");
  for (size_t i = 0; i < filtering.filters.size(); ++i) {
    Filter& filter = filtering.filters[i];
    const std::string field = field_meant_by(cloud, filter.field).value_or(filter.field);
    if (field == ClassCounter::kField || is_of_first_or_last(filter)) continue;
    ImGui::PushID(Label("filter {}", i));
    if (!draw_filter(ui, filter, field))
      filtering.filters.erase(filtering.filters.begin() + static_cast<std::ptrdiff_t>(i));
    ImGui::PopID();
  }
  draw_field_chooser(cloud, filtering);
  if (filtering != before) hold_view(ui);
}

}  // namespace pixelrace
