#include <algorithm>

#include "app/embedded/embedded.hpp"
#include "app/figures/lab/panel.hpp"
#include "app/figures/overlays.hpp"

namespace pixelrace {

void draw_source_panel(const LabContext& lab) {
  const DepthTest test = lab.scene.depth_test;
  const Label file("cuda/kernels/depth/{}", facts_of(test).file);
  text(name_of(test), colour_of(test), Font::kLarge);
  paragraph(facts_of(test).idea, palette::kText);
  ImGui::Spacing();

  constexpr std::string_view kOpening = "namespace pixelrace {\n";
  std::string_view source = embedded_file(file.c_str());
  source = source.substr(source.find(kOpening) + kOpening.size());
  source = source.substr(0, source.find("}  // namespace"));
  while (!source.empty()) {
    const std::string_view line = source.substr(0, source.find('\n'));
    code_line(line, line.find("// <-") != std::string_view::npos ? colour_of(test) : 0);
    source.remove_prefix(std::min(line.size() + 1, source.size()));
  }
  ImGui::Spacing();
  paragraph(file);
  if (facts_of(test).draws_clusters)
    paragraph(
        "This is atomic-plain, which draws the same bytes. The tuned kernel is in cuda/tuned; the table "
        "times both.");
  if (lab.frame.simulated && is_racy(test))
    paragraph("The CPU back end simulates this kernel, in warps of 32 lanes.", palette::kRacy);
}

}  // namespace pixelrace
