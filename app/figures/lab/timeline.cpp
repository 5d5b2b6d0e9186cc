#include "app/figures/lab/parts.hpp"

#include <algorithm>
#include <utility>

namespace pixelrace {
namespace {

constexpr std::array kThreadColours{opaque(0xF59E8B), opaque(0x7FD99A), opaque(0x8DB4FF),
                                    opaque(0xEBCB6B), opaque(0xD2A2F2), opaque(0x7AD7E0)};

size_t track_of(const emu::Trace& trace, uint32_t thread) {
  return (std::ranges::lower_bound(trace.witness.threads, thread) - trace.witness.threads.begin()) %
         kThreadColours.size();
}

/// Each thread has a track, and a dot on it for what it does.
void draw_step(const emu::Trace& trace, const emu::Trace::Step& step, ImVec2 at) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float height = ImGui::GetTextLineHeightWithSpacing(), apart = px(11);
  const size_t tracks = std::min(trace.witness.threads.size(), kThreadColours.size());
  const auto x_of = [&](size_t track) { return at.x + px(6) + apart * static_cast<float>(track); };
  for (size_t track = 0; track < tracks; ++track)
    list.AddLine({x_of(track), at.y}, {x_of(track), at.y + height}, palette::kLine);
  const ImU32 colour = colour_of_thread(trace, step.thread);
  list.AddCircleFilled({x_of(track_of(trace, step.thread)) + 0.5F, at.y + ImGui::GetFontSize() / 2},
                       px(step.is_input ? 2 : 4), colour);
  const Label who("{}", step.thread), where("line {}", emu::line_in_file(step.line));
  const float right = at.x + ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(where).x - px(4),
              left = x_of(tracks);
  list.AddText({left, at.y}, colour, who);
  list.AddText({right, at.y}, palette::kDim, where);
  const float from = left + ImGui::CalcTextSize(who).x + px(8);
  draw_text(list, {from, at.y + ImGui::GetFontSize() / 2}, {0, 0.5F}, step.text.c_str(),
            step.is_input ? palette::kDim : palette::kText, Font::kBody,
            std::max(right - px(6) - from, px(40)));
}

}  // namespace

ImU32 colour_of_thread(const emu::Trace& trace, uint32_t thread) {
  return kThreadColours.at(track_of(trace, thread));
}

std::optional<uint64_t> draw_timeline(const emu::Trace& trace, bool interactive) {
  // No schedule changes a read of an input, so those are listed only just after they happen.
  const auto is_kept = [](const emu::Trace::Step& step) { return !step.is_input; };
  const auto after_last_kept = std::find_if(trace.steps.rbegin(), trace.steps.rend(), is_kept).base();
  std::vector<const emu::Trace::Step*> steps;
  for (auto step = trace.steps.begin(); step != trace.steps.end(); ++step) {
    if (is_kept(*step) ||
        (step >= after_last_kept && after_last_kept != trace.steps.begin() && !trace.is_over))
      steps.push_back(&*step);
  }

  std::optional<uint64_t> clicked;
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
  ImGui::BeginChild("timeline", {0, std::max(ImGui::GetContentRegionAvail().y, interactive ? px(38) : 1)});
  if (steps.empty() && interactive)
    paragraph("What the threads read and write is listed here. Click a row to go back to it.");
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(steps.size()), ImGui::GetTextLineHeightWithSpacing());
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const ImVec2 at = ImGui::GetCursorScreenPos();
      if (ImGui::Selectable(Label("##{}", i))) clicked = steps[i]->position;
      draw_step(trace, *steps[i], at);
    }
  }
  const auto count = static_cast<int>(trace.steps.size());
  if (std::exchange(*ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("steps")), count) != count &&
      interactive)
    ImGui::SetScrollHereY(1);
  ImGui::EndChild();
  ImGui::PopStyleVar();
  return clicked;
}

}  // namespace pixelrace
