#include "app/figures/scales.hpp"

#include <fmt/ranges.h>

#include "app/figures/style/widgets.hpp"
#include "app/scene/embedded_scene.hpp"
#include "render/core/round_numbers.hpp"

namespace pixelrace {
namespace {

/// `pivot` is the share of the text's size that lies before `at`.
void write_at(ImDrawList& list, ImVec2 at, ImVec2 pivot, ImU32 colour, const char* words) {
  const Typeset set(words);
  const ImVec2 size = ImGui::CalcTextSize(set);
  list.AddText({std::round(at.x - size.x * pivot.x), std::round(at.y - size.y * pivot.y)}, colour, set);
}

struct ScaleBar {
  double length;
  float width;

  ScaleBar(const Overlay& overlay, float least_width) {
    const double per_length = overlay.placement.zoom() * std::fabs(overlay.frame.camera.lens.fx);
    length = round_up_to_125(least_width / per_length);
    width = static_cast<float>(length * per_length);
  }

  /// Draws the bar from `left`, with its labels above.
  void draw(ImDrawList& list, const Overlay& overlay, ImVec2 left, ImU32 ink) const {
    constexpr int kParts = 4;
    for (int part = 0; part < kParts; part += 2) {
      list.AddRectFilled(left + ImVec2(width * static_cast<float>(part) / kParts, 0),
                         left + ImVec2(width * static_cast<float>(part + 1) / kParts, px(6)), ink);
    }
    list.AddRect(left, left + ImVec2(width, px(6)), ink, 0, 0, px(1));
    write_at(list, left - ImVec2(0, px(2)), {0.5F, 1}, ink, "0");
    write_at(list, left + ImVec2(width / 2, -px(2)), {0.5F, 1}, ink, rounded_number(length / 2, length));
    write_at(list, left + ImVec2(width, -px(2)), {0.5F, 1}, ink,
             length_label(length, length, overlay.model->survey.unit));
  }
};

void draw_north_arrow(ImDrawList& list, const Camera& camera, ImVec2 centre, ImU32 ink) {
  const glm::dvec3 north = Compass(camera.sky).north;
  const ImVec2 seen(static_cast<float>(glm::dot(north, camera.right)),
                    static_cast<float>(glm::dot(north, camera.down)));
  if (length_of(seen) < 0.1F) return;
  const ImVec2 ahead = seen * (px(16) / length_of(seen)), aside = ImVec2(-ahead.y, ahead.x) * 0.5F;
  const ImVec2 tip = centre + ahead * 0.7F, notch = centre - ahead * 0.8F, tail = centre - ahead * 1.3F;
  list.AddTriangleFilled(tip, notch, tail - aside, ink);
  list.AddTriangle(tip, tail + aside, notch, ink, px(1));
  const UsingFont in(Font::kStrong);
  write_at(list, centre + ahead * 1.3F, {0.5F, 0.5F}, ink, "N");
}

size_t files_open(const Cloud& cloud) {
  return std::ranges::count_if(cloud.names, [last = SIZE_MAX](const LayerName& layer) mutable {
    return std::exchange(last, layer.input) != layer.input;
  });
}

/// The title names no file that is hidden.
std::string plan_title(const Scene& scene, const Model& model) {
  const std::vector<std::string>& inputs = scene.source.inputs;
  if (inputs.empty()) return kDemoNames[static_cast<size_t>(scene.source.demo)];
  const std::vector<size_t> shown = shown_inputs(model);
  if (shown.empty()) return "No file";
  const char* first = file_name(inputs.at(std::min(shown[0], inputs.size() - 1)));
  return shown.size() == 1 ? first : fmt::format("{} and {} more", first, shown.size() - 1);
}

/// A reader of the print must know what it leaves out.
std::string contents_of(const Overlay& overlay) {
  const Model& model = *overlay.model;
  const Cloud& cloud = *model.cloud;
  const auto counted = [](size_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  std::vector<std::string> parts{
      model.shown.count == cloud.size()
          ? fmt::format("{} points", grouped(cloud.size()))
          : fmt::format("{} of {} points", grouped(model.shown.count), grouped(cloud.size()))};
  if (crops(overlay.frame.camera, model)) parts.emplace_back("not all on this sheet");
  if (const size_t named = overlay.scene.source.inputs.size(); named > files_open(cloud))
    parts.push_back(counted(named - files_open(cloud), "file") + " did not open");
  else if (cloud.is_partial)
    parts.emplace_back("some could not be read");
  if (const size_t hidden = std::ranges::count(model.rules.hidden_layers, true))
    parts.push_back(counted(hidden, "layer") + " hidden");
  if (model.rules.hides_withheld) parts.emplace_back("withheld points hidden");
  if (model.request.clip.cuts()) parts.emplace_back("clipped");
  for (const Filter& filter : model.request.filtering.filters) parts.push_back(filter.text());
  return fmt::format("{}", fmt::join(parts, "; "));
}

/// Draws round coordinates along the top and the left of a plan that has north up.
void draw_grid_ticks(ImDrawList& list, const Overlay& overlay, const Area& room, ImU32 ink) {
  const Camera& camera = overlay.frame.camera;
  const Compass compass(camera.sky);
  if (glm::dot(camera.right, compass.east) < 1 - 1e-9) return;
  const auto coordinates_at = [&](ImVec2 at) {
    const glm::dvec2 pixel = overlay.placement.to_image(at);
    const glm::dvec3 place = camera.unproject(pixel.x, pixel.y, camera.distance);
    return glm::dvec2(glm::dot(place, glm::abs(compass.east)), glm::dot(place, glm::abs(compass.north)));
  };
  const glm::dvec2 first = coordinates_at(room.min), last = coordinates_at(room.max);
  for (const int axis : {0, 1}) {
    const float length = axis == 0 ? room.size().x : room.size().y;
    for_each_tick(std::min(first[axis], last[axis]), std::max(first[axis], last[axis]), length / px(130),
                  [&](double value, double step) {
                    const float along =
                        length * static_cast<float>((value - first[axis]) / (last[axis] - first[axis]));
                    if (along < px(70) || along > length - px(axis == 0 ? 40 : 16)) return;
                    const ImVec2 start = room.min + (axis == 0 ? ImVec2(along, 0) : ImVec2(0, along)),
                                 inward = axis == 0 ? ImVec2(0, px(7)) : ImVec2(px(7), 0);
                    list.AddLine(start, start + inward, ink, px(1));
                    // Beside its tick, a number would seem to have a minus sign.
                    write_at(list, axis == 0 ? start + inward * 1.3F : start,
                             axis == 0 ? ImVec2(0.5F, 0) : ImVec2(0, 1), ink, rounded_number(value, step));
                  });
  }
}

/// Draws the whole cloud from above, with the slice on it.
void draw_key_plan(ImDrawList& list, const Model& model, const Section& section, const Area& room,
                   const OverlayColours& inks) {
  const Compass compass(section.up);
  const auto level = [&](const glm::dvec3& place) {
    const glm::dvec3 offset = (place - section.start) * section.stretch;
    return glm::dvec2(glm::dot(offset, compass.east), -glm::dot(offset, compass.north));
  };
  glm::dvec2 low(HUGE_VAL), high(-HUGE_VAL);
  for (const glm::dvec3& place : {section.start, section.end, model.survey.low, model.survey.high}) {
    low = glm::min(low, level(place));
    high = glm::max(high, level(place));
  }
  const double zoom = std::min(px(170) / (high.x - low.x), px(110) / (high.y - low.y));
  const ImVec2 size(static_cast<float>((high.x - low.x) * zoom), static_cast<float>((high.y - low.y) * zoom)),
      padding(px(10), px(10)), corner = ImVec2(room.max.x - px(12), room.max.y - px(12)) - size - padding;
  const auto on_plan = [&](const glm::dvec3& place) {
    const glm::vec2 at((level(place) - low) * zoom);
    return corner + ImVec2(at.x, at.y);
  };
  list.AddRectFilled(corner - padding, corner + size + padding, inks.plate, px(6));
  list.AddRect(corner - padding, corner + size + padding, inks.line, px(6));
  const std::vector<glm::dvec3>& sample = model.survey.sample;
  for (size_t i = 0; i < sample.size(); i += sample.size() / 2500 + 1)
    list.AddRectFilled(on_plan(sample[i]), on_plan(sample[i]) + ImVec2(px(2), px(2)), faded(inks.dim, 0x50));
  list.AddLine(on_plan(section.start), on_plan(section.end), palette::kAccent,
               std::max(px(2), static_cast<float>(std::min<double>(section.width * zoom, px(100)))));
  list.AddCircleFilled(on_plan(section.start), px(4), palette::kAccent);
}

}  // namespace

void draw_scale_bar(ImDrawList& list, const Overlay& overlay) {
  const Area& box = overlay.placement.box;
  const OverlayColours inks = overlay_colours_for(overlay);
  const ScaleBar bar(overlay, std::min(px(80), box.size().x / 8));
  const ImVec2 left(std::round((box.min.x + box.max.x - bar.width) / 2), box.max.y - px(26));
  list.AddRectFilled(left - ImVec2(px(16), px(24)), left + ImVec2(bar.width + px(40), px(14)), inks.plate,
                     px(6));
  bar.draw(list, overlay, left, inks.text);
}

Area draw_title_block(ImDrawList& list, const Overlay& overlay) {
  const Area& box = overlay.placement.box;
  const Model& model = *overlay.model;
  const Camera& camera = overlay.frame.camera;
  const OverlayColours inks = overlay_colours_for(overlay);
  // Printers leave the very edge of a sheet blank.
  const float margin = px(22), top = box.max.y - margin - px(56), right = box.max.x - margin;
  list.AddRectFilled({box.min.x, top - px(8)}, box.max, inks.plate | 0xFF000000U);
  list.AddLine({box.min.x + margin, top - px(8)}, {right, top - px(8)}, inks.text, px(1));
  draw_grid_ticks(list, overlay, {box.min + ImVec2(margin, margin), {right, top - px(8)}}, inks.dim);
  draw_north_arrow(list, camera, {right - px(22), top + px(31)}, inks.text);

  const ScaleBar bar(overlay, std::min(px(110), box.size().x / 9));
  const ImVec2 left(std::round(right - px(100) - bar.width), top + px(46));
  bar.draw(list, overlay, left, inks.text);
  const double dpi = overlay.scene.camera.plan.dpi;
  if (const UsingFont in(Font::kStrong); model.survey.unit) {
    const double scale = printed_scale(camera, *model.survey.unit, dpi) / overlay.scene.presentation.magnify;
    write_at(list, {left.x + bar.width / 2, top}, {0.5F, 0}, inks.text,
             scale >= 99.5 && scale < 1e15
                 ? Label("Scale 1:{} at {:g} dpi", grouped(std::llround(scale)), dpi)
                 : Label("Scale 1:{:.3g} at {:g} dpi", scale, dpi));
  }
  list.PushClipRect(box.min, {left.x - px(40), box.max.y}, true);
  {
    const UsingFont in(Font::kStrong);
    write_at(list, {box.min.x + margin, top}, {}, inks.text, plan_title(overlay.scene, model).c_str());
  }
  const std::string system = model.cloud->crs.title();
  write_at(list, {box.min.x + margin, top + px(20)}, {}, inks.dim,
           system.empty() ? "No coordinate system is named" : system.c_str());
  write_at(list, {box.min.x + margin, top + px(39)}, {}, inks.dim, contents_of(overlay).c_str());
  list.PopClipRect();
  return {box.min + ImVec2(px(10), 0), {box.max.x, top - px(8)}};
}

bool crops(const Camera& camera, const Model& model) {
  return std::ranges::any_of(model.framed.sample, [&](const glm::dvec3& place) {
    const glm::dvec3 p = camera.project(place);
    return p.x < 0 || p.y < 0 || p.x > camera.lens.width || p.y > camera.lens.height;
  });
}

bool faces_profile(const Model& model, const Camera& camera) {
  return model.section && glm::dot(camera.forward, model.section->away) > 1 - 1e-6 &&
         glm::dot(camera.down, model.section->up) < -1 + 1e-6;
}

float profile_gutter() { return px(58); }

Area draw_profile_axes(ImDrawList& list, const Overlay& overlay) {
  const Area& box = overlay.placement.box;
  const Model& model = *overlay.model;
  const Section& section = model.section.value();
  const Camera& camera = overlay.frame.camera;
  const OverlayColours inks = overlay_colours_for(overlay);
  const Area room{box.min + ImVec2(profile_gutter(), 0), box.max - ImVec2(0, px(44))};
  const auto value_at = [&](ImVec2 at) {
    const glm::dvec2 pixel = overlay.placement.to_image(at);
    const glm::dvec3 place = camera.unproject(pixel.x, pixel.y, camera.distance);
    return glm::dvec2(section.distance_of(place), glm::dot(place, section.up));
  };
  const glm::dvec2 first = value_at({room.min.x, room.max.y}), last = value_at({room.max.x, room.min.y});
  list.AddRectFilled(box.min, {room.min.x, box.max.y}, inks.plate | 0xFF000000U);
  list.AddRectFilled({room.min.x, room.max.y}, box.max, inks.plate | 0xFF000000U);
  const ImU32 grid = faded(inks.dim, 0x30);
  for_each_tick(first.x, last.x, room.size().x / px(70), [&](double distance, double step) {
    const float x = std::round(room.min.x +
                               room.size().x * static_cast<float>((distance - first.x) / (last.x - first.x)));
    list.AddRectFilled({x, room.min.y}, {x + px(1), room.max.y}, grid);
    list.AddRectFilled({x, room.max.y}, {x + px(1), room.max.y + px(4)}, inks.dim);
    if (x < room.max.x - px(16))
      write_at(list, {x, room.max.y + px(5)}, {0.5F, 0}, inks.text, rounded_number(distance, step));
  });
  for_each_tick(first.y, last.y, room.size().y / px(40), [&](double height, double step) {
    const float y =
        std::round(room.max.y - room.size().y * static_cast<float>((height - first.y) / (last.y - first.y)));
    list.AddRectFilled({room.min.x, y}, {room.max.x, y + px(1)}, grid);
    list.AddRectFilled({room.min.x - px(4), y}, {room.min.x, y + px(1)}, inks.dim);
    if (y > room.min.y + px(52))
      write_at(list, {room.min.x - px(7), y}, {1, 0.5F}, inks.text, rounded_number(height, step));
  });
  const Survey& survey = model.survey;
  write_at(list, {room.min.x - px(7), room.min.y + px(6)}, {1, 0}, inks.dim, "height");
  if (const std::optional<Unit> unit = survey.unit_along(section.up))
    write_at(list, {room.min.x - px(7), room.min.y + px(23)}, {1, 0}, inks.dim,
             Label("({})", symbol_of(*unit)));
  write_at(list, {(room.min.x + room.max.x) / 2, box.max.y - px(4)}, {0.5F, 1}, inks.dim,
           name_with_unit("distance", survey.unit));
  const double exaggeration = glm::dot(camera.stretch / survey.stretch, glm::abs(section.up));
  const Label width = length_label(section.width, section.width, survey.unit);
  write_at(list, box.max - ImVec2(px(12), px(4)), {1, 1}, inks.dim,
           std::fabs(exaggeration - 1) < 1e-6
               ? Label("{} wide", width.c_str())
               : Label("{} wide, heights × {:.3g}", width.c_str(), exaggeration));
  if (room.size().x > px(500) && room.size().y > px(300)) draw_key_plan(list, model, section, room, inks);
  return room;
}

}  // namespace pixelrace
