#include "app/ui/panels/panels.hpp"

namespace pixelrace {
namespace {

void draw_facts(const Source& source, const Model& model) {
  const Cloud& cloud = *model.cloud;
  for (const std::string& input : source.inputs) {
    fact("File", file_name(input));
    tooltip(input.c_str());
  }
  if (!source.depth.empty()) fact("Depth", file_name(source.depth));
  fact("Format", cloud.format.c_str());
  fact("Points", Label("{}", grouped(cloud.size())));
  if (cloud.skipped > 0) fact("Skipped", Label("{}, not finite", grouped(cloud.skipped)));
  for (int axis = 0; axis < 3 && cloud.size() > 0; ++axis) {
    const double detail = (cloud.max[axis] - cloud.min[axis]) / 100;
    fact(std::array{"x", "y", "z"}[axis], Label("{} to {}", rounded_number(cloud.min[axis], detail).c_str(),
                                                rounded_number(cloud.max[axis], detail).c_str()));
  }
  if (model.survey.spacing > 0) fact("Spacing", Label("about {:.2g}", model.survey.spacing));
  fact("Colour", cloud.has_colour ? "RGB" : "none");
  fmt::memory_buffer names;
  for (const std::string& field : cloud.fields)
    fmt::format_to(fmt::appender(names), "{}{}", names.size() > 0 ? ", " : "", field);
  if (names.size() > 0) fact("Fields", Label("{}", std::string_view(names.data(), names.size())));
  if (!model.paint.note.empty()) paragraph(model.paint.note.c_str());
  for (const std::string& warning : cloud.warnings) paragraph(warning.c_str(), palette::kRacy);
}

}  // namespace

void draw_cloud_panel(Ui& ui) {
  const Source& source = ui.bench.loaded().source;
  ImGui::Spacing();
  draw_facts(source, ui.model());
  heading("Built-in clouds");
  const size_t current = source.inputs.empty() ? static_cast<size_t>(source.demo) : kDemoNames.size();
  if (const auto chosen = segments("demo", kDemoNames, current))
    ui.bench.open_demo(static_cast<Demo>(*chosen));
  heading("Image");
  draw_canvas_rows(ui);
  draw_cache_rows(ui);
}

}  // namespace pixelrace
