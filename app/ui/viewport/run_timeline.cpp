// A run's launches and copies in the order in which they ran, with a row for each stream.
#include "app/figures/lab/parts.hpp"
#include "app/ui/viewport/buffer_view.hpp"

namespace pixelrace {
namespace {

float height_of_a_stream(size_t streams) { return std::min(px(22), px(132) / static_cast<float>(streams)); }

Label moment_in_words(const emu::Recording& recording, size_t number) {
  const emu::RecordedMoment& moment = recording.moments[number];
  const auto sides = [](const emu::Dimensions& of) {
    const auto [x, y, z] = of.sides;
    return z > 1 ? Label("({}, {}, {})", x, y, z) : y > 1 ? Label("({}, {})", x, y) : Label("{}", x);
  };
  const bool is_a_launch = moment.kind == emu::RecordedMoment::Kind::kLaunch;
  return Label("{} of {}: {}{}{}{}", grouped(number + 1), grouped(recording.moments.size()), moment.name,
               is_a_launch ? Label(", grid {}, block {}{}", sides(moment.shape.grid).c_str(),
                                   sides(moment.shape.block).c_str(),
                                   moment.shape.dynamic_shared_bytes > 0
                                       ? Label(", {} shared bytes", moment.shape.dynamic_shared_bytes).c_str()
                                       : "")
                                 .c_str()
                           : "",
               moment.line > 0 ? Label(", line {}", emu::line_in_file(moment.line)).c_str() : "",
               moment.is_cut_short ? ", cut short" : "");
}

/// Draws the moments from `first` up to `end`, which share a column. What is left out of the buffer is dim.
void draw_moments(const RecordingBrowser& browser, size_t first, size_t end, const Area& column) {
  const emu::Recording& recording = *browser.recording();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float height = height_of_a_stream(recording.streams.size());
  const emu::RecordedBuffer* buffer =
      browser.array() != nullptr ? &recording.buffers[browser.array()->buffer] : nullptr;
  const auto box_of = [&](const emu::RecordedMoment& moment) {
    const float top = column.min.y + height * static_cast<float>(moment.stream);
    return Area{{column.min.x, top + 1},
                {column.max.x - (column.size().x > 3 ? 1.0F : 0.0F), top + height - 1}};
  };
  constexpr size_t kMostDrawn = 8;
  for (size_t number = first; number < std::min(end, first + kMostDrawn); ++number) {
    const emu::RecordedMoment& moment = recording.moments[number];
    const emu::BufferVersion* version = buffer != nullptr ? buffer->version_at(number) : nullptr;
    const Area box = box_of(moment);
    const ImU32 fill =
        moment.kind == emu::RecordedMoment::Kind::kLaunch ? opaque(0x2F7F78) : opaque(0x434C60);
    if (number == first || moment.stream != recording.moments[number - 1].stream ||
        (version != nullptr && version->contents))
      list.AddRectFilled(box.min, box.max, version == nullptr || version->contents ? fill : faded(fill, 0x58),
                         box.size().x > px(8) ? px(3) : 0);
    if (box.size().x < px(34) || height < px(16)) continue;
    list.PushClipRect(box.min, box.max - ImVec2(px(3), 0), true);
    draw_text(list, {box.min.x + px(6), box.centre().y}, {0, 0.5F},
              moment.name.starts_with("cudaMemcpy")   ? "copy"
              : moment.name.starts_with("cudaMemset") ? "set"
                                                      : moment.name.c_str(),
              palette::kText);
    list.PopClipRect();
  }
  for (size_t number = first, marked = SIZE_MAX; number < end; ++number) {
    const emu::RecordedMoment& moment = recording.moments[number];
    const auto found =
        moment.findings.empty() ? recording.findings.end() : recording.findings.find(moment.findings[0]);
    if (found == recording.findings.end() || std::exchange(marked, moment.stream) == moment.stream) continue;
    const Area box = box_of(moment);
    list.AddRectFilled({box.min.x, box.max.y - std::min(px(4), height / 2)},
                       {std::max(box.max.x, box.min.x + px(3)), box.max.y},
                       colour_of(found->second.finding.verdict));
  }
}

}  // namespace

float timeline_height(const RecordingBrowser& browser) {
  if (browser.recording() == nullptr) return 0;
  const std::lock_guard lock(browser.recording()->mutex);
  const size_t streams = browser.recording()->streams.size();
  return streams == 0 ? 0 : std::round(height_of_a_stream(streams) * static_cast<float>(streams) + px(42));
}

void draw_run_timeline(RecordingBrowser& browser, const Area& area) {
  const Pane pane("timeline", area, palette::kBar, {px(14), px(8)},
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  const emu::Recording& recording = *browser.recording();
  ImDrawList& list = *ImGui::GetWindowDrawList();
  std::unique_lock lock(recording.mutex);
  const Area rows{area.min + ImVec2(px(76), px(32)), area.max - ImVec2(px(14), px(10))};
  if (rows.size().x < 1 || rows.size().y < 1) return;
  const float height = height_of_a_stream(recording.streams.size());
  for (size_t row = 0; row < recording.streams.size() && height >= px(12); ++row) {
    const std::string& name = recording.streams[row];
    draw_text(list, {area.min.x + px(14), rows.min.y + height * (static_cast<float>(row) + 0.5F)}, {0, 0.5F},
              name == "the default stream" ? "default" : name.c_str() + (name.starts_with("the ") ? 4 : 0),
              palette::kDim, Font::kBody, px(58));
  }
  const size_t count = recording.moments.size(),
               columns = std::min(count, static_cast<size_t>(rows.size().x));
  const float width = std::min(rows.size().x / static_cast<float>(count), px(130));
  const auto x_of = [&](size_t number) {
    return std::round(rows.min.x + width * static_cast<float>(number));
  };
  for (size_t column = 0; column < columns; ++column) {
    const size_t first = column * count / columns, end = (column + 1) * count / columns;
    draw_moments(browser, first, end, {{x_of(first), rows.min.y}, {x_of(end), rows.max.y}});
  }
  const size_t chosen = std::min(browser.moment(), count - 1);
  const float top = rows.min.y + height * static_cast<float>(recording.moments[chosen].stream);
  list.AddRect({x_of(chosen) - 1, top}, {x_of(chosen + 1) + 1, top + height}, palette::kText, px(3), 0,
               px(2));
  ImGui::SetCursorScreenPos(rows.min);
  ImGui::InvisibleButton("moments", rows.size());
  const auto pointed = static_cast<size_t>(
      clamped((ImGui::GetMousePos().x - rows.min.x) / width, 0.0F, static_cast<float>(count - 1)));
  const bool points = ImGui::IsItemHovered() && !ImGui::IsItemActive();
  draw_text(list, area.min + ImVec2(px(14), px(8)), {}, moment_in_words(recording, points ? pointed : chosen),
            points ? palette::kDim : palette::kText, Font::kBody, area.size().x - px(28));
  const std::vector<size_t>& findings = recording.moments[pointed].findings;
  const std::optional<size_t> finding =
      ImGui::IsItemActivated() && !findings.empty() && recording.findings.contains(findings[0])
          ? std::optional(findings[0])
          : std::nullopt;
  lock.unlock();
  if (finding) browser.choose_finding(finding);
  if (ImGui::IsItemActive() && pointed != browser.moment()) browser.choose_moment(pointed);
  if (ImGui::IsItemHovered() && ImGui::GetIO().MouseWheel != 0)
    browser.step(ImGui::GetIO().MouseWheel > 0 ? -1 : 1);
}

}  // namespace pixelrace
