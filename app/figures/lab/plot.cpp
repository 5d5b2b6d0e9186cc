#include <algorithm>

#include "app/figures/lab/panel.hpp"

namespace pixelrace {

void draw_plot_panel(const LabContext& lab) {
  text("Wrong pixels, frame by frame", palette::kText, Font::kLarge);
  const std::vector<float>& counts = lab.results.wrong_counts;
  if (counts.empty())
    return paragraph(lab.frame.request.blend
                         ? "Nothing is counted in high quality, which averages points on purpose."
                         : "No frame is counted yet.");
  const auto [least, most] = std::minmax_element(counts.begin(), counts.end());
  const auto whole = [](float count) { return grouped(static_cast<uint64_t>(count)); };
  paragraph(Label("{}{}: {} now, and {} to {} over the last {} frames.", name_of(lab.frame.request.test),
                  simulated_mark(lab.frame.simulated), whole(counts.back()), whole(*least), whole(*most),
                  counts.size()),
            palette::kText);

  const float round = 2 * std::pow(10.0F, std::floor(std::log10(std::max(*most / 5, 1.0F)))),
              high = round * (std::floor(*most / round) + 1);
  const ImVec2 size(ImGui::GetContentRegionAvail().x,
                    std::clamp(ImGui::GetContentRegionAvail().y - px(70), px(80), px(320)));
  const Area box{ImGui::GetCursorScreenPos() + ImVec2(px(62), px(12)),
                 ImGui::GetCursorScreenPos() + size - ImVec2(0, px(12))};
  ImGui::Dummy(size);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const auto height_of = [&](float count) { return box.max.y - box.size().y * count / high; };
  for (const float tick : {0.0F, std::round(high / 2), high}) {
    const Label name("{}", whole(tick));
    const ImVec2 at(box.min.x, std::round(height_of(tick))), extent = ImGui::CalcTextSize(name);
    list.AddLine(at, {box.max.x, at.y}, palette::kLine);
    list.AddText(at - ImVec2(extent.x + px(6), extent.y / 2), palette::kDim, name);
  }
  const float step = box.size().x / static_cast<float>(std::max<size_t>(counts.size(), 40) - 1);
  for (size_t i = 1; i < counts.size(); ++i) {
    const float x = box.min.x + step * static_cast<float>(i);
    list.AddLine({x - step, height_of(counts[i - 1])}, {x, height_of(counts[i])},
                 counts[i] > 0 ? palette::kRacy : palette::kAccent, px(2));
  }
  paragraph("With a still camera the input is the same each frame. Whatever moves here is the race.");
  if (lab.interactive && button("Clear", "Forget the earlier frames.")) lab.results.wrong_counts.clear();
}

}  // namespace pixelrace
