#include "app/ui/widgets/setting_rows.hpp"

#include <algorithm>

#include "app/scene/setting_text.hpp"
#include "render/scene/settings.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

float reset_width() { return px(18) + ImGui::GetStyle().ItemSpacing.x; }

Edit finish_row(bool changed, bool is_default) {
  ImGui::SameLine();
  if (icon_button(Icon::kReset, "Reset", !is_default)) return Edit::kReset;
  return changed ? Edit::kChanged : Edit::kNone;
}

bool is_logarithmic(Range range) { return range.min > 0 && range.max >= 30 * range.min; }

double fraction_of(double value, Range range) {
  if (is_logarithmic(range))
    return std::log(std::max(value, range.min) / range.min) / std::log(range.max / range.min);
  return range.max > range.min ? (value - range.min) / (range.max - range.min) : 0;
}

double value_at(double fraction, Range range) {
  if (fraction <= 0 || fraction >= 1) return fraction <= 0 ? range.min : range.max;
  const bool logarithmic = is_logarithmic(range);
  const double value = logarithmic ? range.min * std::pow(range.max / range.min, fraction)
                                   : std::lerp(range.min, range.max, fraction);
  return std::strtod(rounded_number(value, logarithmic ? 10 * value : range.max - range.min), nullptr);
}

Edit choice_row(const Setting& setting, const Setting::Choice& choice, bool is_default) {
  const float width = row_label(setting.label, setting.help) - reset_width();
  std::array<const char*, 32> words{};
  const std::span names = std::span(words).first(std::min(choice.names.size(), words.size()));
  std::ranges::transform(choice.names.first(names.size()), names.begin(), plain_word_for);
  float needed = 0;
  for (const char* name : names) needed += ImGui::CalcTextSize(name).x + px(12);
  std::optional<size_t> chosen;
  ImGui::SetNextItemWidth(width);
  if (needed <= width) {
    chosen = segments("choice", names, *choice.index, width);
  } else if (ImGui::BeginCombo("##choice", names[*choice.index], ImGuiComboFlags_HeightLarge)) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (ImGui::Selectable(names[i], i == *choice.index)) chosen = i;
    }
    ImGui::EndCombo();
  }
  tooltip(setting.help);
  if (chosen) *choice.index = static_cast<uint8_t>(*chosen);
  return finish_row(chosen.has_value(), is_default);
}

Edit colour_row(const Setting& setting, uint32_t& value, bool is_default) {
  const float width = row_label(setting.label, setting.help) - reset_width(), start = ImGui::GetCursorPosX();
  const ImVec4 shown =
      ImGui::ColorConvertU32ToFloat4(opaque(value == kAutomaticColour ? kDarkBackground : value));
  std::array colour{shown.x, shown.y, shown.z};
  bool changed = ImGui::ColorEdit3("##colour", colour.data(),
                                   ImGuiColorEditFlags_NoInputs | ImGuiColorEditFlags_NoTooltip);
  const auto level = [&](size_t channel) {
    return static_cast<uint32_t>(std::lround(255 * colour[channel]));
  };
  if (changed) value = make_rgb(level(0), level(1), level(2));
  ImGui::SameLine();
  if (bool transparent = value == kTransparent; ImGui::Checkbox("transparent", &transparent)) {
    value = transparent ? kTransparent : Look().background;
    changed = true;
  }
  ImGui::SameLine(0, 0);
  ImGui::Dummy({std::max(start + width - ImGui::GetCursorPosX(), 0.0F), 0});
  return finish_row(changed, is_default);
}

}  // namespace

float row_label(const char* label, const char* help) {
  const float start = ImGui::GetCursorPosX();
  ImGui::AlignTextToFramePadding();
  text(label, palette::kDim);
  tooltip(help);
  ImGui::SameLine();
  ImGui::SetCursorPosX(start + px(92));
  return ImGui::GetContentRegionAvail().x;
}

std::optional<size_t> segments_row(const char* label, const char* help, Names names, size_t chosen) {
  return segments(label, names, chosen, row_label(label, help) - px(24));
}

bool unit_row(const char* label, const char* help, std::string& name, const std::optional<Unit>& otherwise) {
  const std::string before = name;
  const Label automatic = otherwise ? Label("auto: {}", otherwise->name) : Label("not known");
  ImGui::PushID(label);
  ImGui::SetNextItemWidth(row_label(label, help) - px(24));
  if (ImGui::BeginCombo("##unit", Typeset(name.empty() ? automatic.c_str() : name.c_str()),
                        ImGuiComboFlags_HeightLarge)) {
    int id = 0;
    if (list_item(id++, automatic, name.empty())) name.clear();
    for (const Unit& unit : common_units()) {
      if (list_item(id++, unit.name.c_str(), unit_named(name) == unit)) name = unit.name;
    }
    ImGui::EndCombo();
  }
  ImGui::PopID();
  return name != before;
}

SettingRows::SettingRows(Scene& scene, Notices& notices)
    : scene_(scene), notices_(notices), settings_(describe(scene)), defaults_(describe(default_scene_)) {}

Edit SettingRows::number(const NumberRow& row, double& value) {
  ImGui::PushID(row.label);
  const float width = row_label(row.label, row.help) - reset_width();
  const double span = is_logarithmic(row.slider) ? std::fabs(value) : (row.slider.max - row.slider.min) / 10;
  const Label shown = std::isnan(value) ? Label("auto") : rounded_number(value, span);
  // The box is sized by the range and not by the value, or the track would move under a drag.
  const double widest = std::max(std::fabs(row.slider.min), std::fabs(row.slider.max));
  const float box = widest >= 1e5 || widest > 30 * (row.slider.max - row.slider.min) ? px(96) : px(66);
  double fraction = std::isnan(value) ? 0 : fraction_of(value, row.slider);
  bool changed = slider(fraction, width - box - ImGui::GetStyle().ItemSpacing.x, std::isnan(value));
  tooltip(row.help);
  if (changed) value = std::clamp(value_at(fraction, row.slider), row.limits.min, row.limits.max);
  if (changed && row.whole) value = std::round(value);
  ImGui::SameLine();
  const auto typed = typed_box(shown, box, std::isnan(value) ? palette::kDim : palette::kText);
  if (typed && *typed != "auto") {
    try {
      parse_setting({.field = pixelrace::number(value), .range = row.limits, .whole = row.whole}, *typed);
      changed = true;
    } catch (const std::exception& error) {
      notices_.post(Notice::Kind::kError, fmt::format("{}: {}", row.label, error.what()));
    }
  }
  const Edit edit = finish_row(changed, row.is_default);
  ImGui::PopID();
  return typed == "auto" ? Edit::kReset : edit;
}

Edit SettingRows::numbers(const Setting& setting, const Setting::Numbers& field, const RowHints& hints,
                          bool is_default) {
  const bool automatic = field.given != nullptr && !*field.given;
  if (field.count > 3 || (field.count > 1 && automatic && hints.automatic.empty()))
    return typed(setting, is_default);
  const std::string_view form = setting.form != nullptr ? setting.form : "";
  Edit result = Edit::kNone;
  for (size_t i = 0; i < field.count; ++i) {
    const char* part = form == "LOW,HIGH" ? std::array{" from", " to"}[i]
                       : form == "WxH"    ? std::array{" across", " down"}[i]
                       : field.count > 1  ? std::array{" x", " y", " z"}[i]
                                          : "";
    const Range own = setting.slider.max > setting.slider.min ? setting.slider : setting.range;
    double value = !automatic ? field.values[i] : hints.automatic.empty() ? NAN : hints.automatic[i];
    Edit edit =
        number({Label("{}{}", setting.label, part), setting.help,
                hints.sliders.empty() ? own : hints.sliders[i], setting.range, setting.whole, is_default},
               value);
    if (edit == Edit::kReset && !automatic && !hints.automatic.empty()) {
      // One slider's reset leaves the others, until all are back at their automatic values.
      field.values[i] = value = hints.automatic[i];
      if (!std::equal(hints.automatic.begin(), hints.automatic.end(), field.values)) edit = Edit::kChanged;
    }
    if (edit == Edit::kChanged) {
      if (automatic) std::copy(hints.automatic.begin(), hints.automatic.end(), field.values);
      field.values[i] = value;
      if (field.given != nullptr) *field.given = true;
    }
    if (edit != Edit::kNone) result = edit;
  }
  return result;
}

Edit SettingRows::typed(const Setting& setting, bool is_default) {
  const float width = row_label(setting.label, setting.help) - reset_width();
  const auto words =
      typed_box(format_setting(setting).c_str(), width, is_default ? palette::kDim : palette::kText);
  tooltip(setting.help);
  const bool changed = words && notices_.attempt([&] { parse_setting(setting, *words); });
  return finish_row(changed, is_default);
}

bool SettingRows::row(std::string_view key, const RowHints& hints) {
  const Setting& setting = *find_setting(settings_, key);
  const Setting& standard = defaults_[&setting - settings_.data()];
  const bool is_default = same_value(setting, standard);
  ImGui::PushID(setting.key);
  Edit edit = Edit::kNone;
  if (const auto* field = std::get_if<Setting::Numbers>(&setting.field)) {
    edit = numbers(setting, *field, hints, is_default);
  } else if (const auto* whole = std::get_if<int64_t*>(&setting.field)) {
    auto value = static_cast<double>(**whole);
    Setting as_number = setting;
    as_number.whole = true;
    edit = numbers(as_number, pixelrace::number(value), hints, is_default);
    **whole = static_cast<int64_t>(value);
  } else if (const auto* choice = std::get_if<Setting::Choice>(&setting.field)) {
    edit = choice_row(setting, *choice, is_default);
  } else if (const auto* colour = std::get_if<Setting::Colour>(&setting.field)) {
    edit = colour_row(setting, *colour->value, is_default);
  } else if (const auto* flag = std::get_if<bool*>(&setting.field)) {
    edit = ImGui::Checkbox(setting.label, *flag) ? Edit::kChanged : Edit::kNone;
    tooltip(setting.help);
  } else {
    edit = typed(setting, is_default);
  }
  ImGui::PopID();
  if (edit == Edit::kReset) copy_value(standard, setting);
  if (const char* reason = is_default ? nullptr : why_ignored(scene_, setting))
    paragraph(Label("Ignored: {}.", reason), palette::kRacy);
  return edit != Edit::kNone;
}

}  // namespace pixelrace
