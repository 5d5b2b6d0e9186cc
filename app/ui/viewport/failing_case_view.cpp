#include "app/ui/viewport/failing_case_view.hpp"

#include "app/figures/style/prose.hpp"
#include "app/state/checking/feedback.hpp"

namespace pixelrace {
namespace {

enum class Part : uint8_t { kInput, kYours, kExpected, kDifference };

void hatch(ImDrawList& list, const Area& box) {
  list.AddLine({box.min.x, box.max.y - 1}, {box.max.x - 1, box.min.y}, opaque(0x6C7891),
               box.size().x > px(20) ? px(2) : 1);
}

void ring(ImDrawList& list, const Area& box, ImU32 colour) {
  const float weight = std::max(std::round(box.size().x / 12), 1.0F);
  list.AddRect(box.min + ImVec2(weight, weight) * 0.5F, box.max - ImVec2(weight, weight) * 0.5F, colour, 0, 0,
               weight);
}

class CaseView {
 public:
  explicit CaseView(const FailingCase& failing) : failing_(failing), results_(failing.results) {
    if (results_.is_also_input) parts_.insert(parts_.begin(), Part::kInput);
    size_ = with_idle_threads_ = {results_.columns, blocks_for(results_.cells.size(), results_.columns)};
    for (const ResultCell& cell : results_.cells) {
      widest_ = std::max({widest_, width_of(cell.yours.text.c_str(), Font::kCode),
                          width_of(cell.expected.text.c_str(), Font::kCode)});
      if (cell.is_wrong) largest_ = std::fmax(largest_, std::fabs(cell.yours.number - cell.expected.number));
    }
    if (!is_picture()) return;
    // Threads with no pixel take room, so they are shown only where one of them may be to blame.
    const emu::Launch& launch = failing.launches[0];
    const glm::ivec2 threads(launch.grid.sides[0] * launch.block.sides[0],
                             launch.grid.sides[1] * launch.block.sides[1]);
    has_homes_ = results_.cells.size() == results_.count && threads.x >= size_.x && threads.y >= size_.y;
    if (has_homes_ &&
        (!failing.faulted.empty() || std::ranges::any_of(results_.cells, &ResultCell::has_several_writers)) &&
        threads.x <= 2 * size_.x && threads.y <= 2 * size_.y)
      with_idle_threads_ = threads;
    for (const auto& [thread, index] : failing.faulted) {
      if (has_homes_) with_idle_threads_ = glm::max(with_idle_threads_, home(thread, index) + 1);
    }
  }

  /// Returns the cell under the pointer, or null.
  const ResultCell* draw(const Area& room) {
    const ImVec2 gap(px(is_picture() || size_.y == 1 ? 14 : 34), px(30));
    const auto count = static_cast<int>(parts_.size());
    int columns = 1;
    for (int tried = count; tried > 0; --tried) {
      const int rows = (count + tried - 1) / tried;
      const ImVec2 slot(room.size().x / static_cast<float>(tried), room.size().y / static_cast<float>(rows));
      const float side =
          std::floor(std::min({(slot.x - gap.x) / static_cast<float>(with_idle_threads_.x),
                               (slot.y - gap.y) / static_cast<float>(with_idle_threads_.y), px(120)}));
      if (side > side_) std::tie(side_, columns) = std::pair(side, tried);
    }
    const ImVec2 step = to_screen(with_idle_threads_) + gap;
    const ImVec2 start(std::round(room.centre().x - (step.x * static_cast<float>(columns) - gap.x) / 2 +
                                  (gap.x - px(14)) / 2),
                       room.min.y + gap.y - px(4));
    const auto corner_of = [&](int part) {
      const int row = part / columns;
      return start + ImVec2(step.x * static_cast<float>(part % columns), step.y * static_cast<float>(row));
    };
    const ResultCell* pointed = nullptr;
    for (int part = 0; part < count && ImGui::IsWindowHovered(); ++part) {
      for (const ResultCell& cell : results_.cells)
        pointed = box_of(corner_of(part), cell).contains(ImGui::GetMousePos()) ? &cell : pointed;
    }
    for (int part = 0; part < count; ++part) draw_part(parts_[part], corner_of(part), pointed);
    return pointed;
  }

  void draw_legend() const {
    const auto entry = [&](bool is_needed, const char* words, const auto& draw_sign) {
      if (!is_needed) return;
      if (ImGui::GetContentRegionAvail().x < width_of(words, Font::kBody) + px(24)) ImGui::NewLine();
      const ImVec2 at = ImGui::GetCursorScreenPos(), size(px(16), px(16));
      list_.AddRect(at, at + size, palette::kHovered);
      draw_sign(Area{at, at + size});
      ImGui::Dummy(size);
      ImGui::SameLine();
      text(words, palette::kDim);
      ImGui::SameLine(0, px(14));
    };
    const auto any = [&](const auto& holds) { return std::ranges::any_of(results_.cells, holds); };
    entry(any(&ResultCell::is_wrong), "wrong",
          [&](const Area& box) { list_.AddRectFilled(box.min, box.max, palette::kRacy); });
    entry(any([&](const ResultCell& cell) { return is_untouched(cell); }),
          failing_.is_cut_short ? "not written yet" : "no thread wrote it",
          [&](const Area& box) { hatch(list_, box); });
    entry(any(&ResultCell::has_several_writers), "several wrote it",
          [&](const Area& box) { ring(list_, box, palette::kContested); });
    entry(with_idle_threads_ != size_, "a thread with no pixel",
          [&](const Area& box) { list_.AddCircleFilled(box.centre(), px(2), palette::kDim); });
    entry(has_homes_ && !failing_.faulted.empty(), "a thread that faults",
          [&](const Area& box) { ring(list_, box, palette::kError); });
    entry(any(&ResultCell::is_unwritten), "rubbish, from memory that was not written", [&](const Area& box) {
      draw_text(list_, box.centre(), {0.5F, 0.5F}, "?", palette::kText, Font::kCode);
    });
    ImGui::NewLine();
  }

  void describe(const ResultCell& cell) const {
    constexpr size_t kMostNamed = 3;
    const size_t count = cell.writers.size();
    const std::string yours = cell.is_unwritten ? "rubbish" : cell.yours.text;
    const std::string state = !cell.is_wrong ? fmt::format("has {}, which is right", yours)
                              : yours == cell.expected.text
                                  ? fmt::format("has {}, but the wrong colour", yours)
                                  : fmt::format("has {}, and should have {}", yours, cell.expected.text);
    prose(Label("{} {}. {}",
                is_picture() ? "The " + results_.name_of(cell) : '`' + results_.name_of(cell) + '`', state,
                count == 0 ? "No thread wrote it."
                           : fmt::format("It was written by {}:", emu::counted(count, "thread"))));
    const emu::Launch& launch = failing_.launches[cell.launch];
    for (size_t i = 0; i < std::min(count, kMostNamed); ++i) {
      const uint32_t thread = cell.writers[i], size = launch.block_threads();
      prose(
          Label("Thread {}: `blockIdx` {}, `threadIdx` {}{}", thread, launch.grid.place_of(thread / size),
                launch.block.place_of(thread % size),
                i + 1 == kMostNamed && count > kMostNamed ? Label(", and {} more", count - kMostNamed).c_str()
                                                          : ""),
          palette::kAccent);
    }
  }

 private:
  bool is_picture() const { return results_.picture_width > 0; }
  bool is_untouched(const ResultCell& cell) const {
    return cell.writers.empty() && (is_picture() || cell.is_wrong);
  }
  glm::ivec2 home(uint32_t thread, size_t launch) const { return home_of(failing_.launches[launch], thread); }
  ImVec2 to_screen(glm::ivec2 place) const {
    return {side_ * static_cast<float>(place.x), side_ * static_cast<float>(place.y)};
  }
  Area box_at(ImVec2 corner, glm::ivec2 place) const {
    return {corner + to_screen(place), corner + to_screen(place + 1)};
  }
  Area box_of(ImVec2 corner, const ResultCell& cell) const {
    const auto at = static_cast<int>(&cell - results_.cells.data());
    return box_at(corner, {at % size_.x, at / size_.x});
  }

  void draw_cell(Part part, const ResultCell& cell, const Area& box) const {
    const ResultValue& value = part == Part::kInput      ? cell.start
                               : part == Part::kExpected ? cell.expected
                                                         : cell.yours;
    const bool is_difference = part == Part::kDifference, is_wrong = cell.is_wrong;
    const double difference = cell.yours.number - cell.expected.number;
    // The larger a difference, the brighter it is.
    const double share = std::fabs(difference) / largest_;
    const ImU32 wrong =
        faded(palette::kRacy,
              is_picture() && share < 1 && !cell.is_unwritten ? static_cast<ImU32>(90 + 165 * share) : 255);
    const ImU32 fill = is_difference && is_wrong                ? wrong
                       : !is_difference && results_.has_colours ? opaque(value.colour)
                                                                : palette::kBar;
    list_.AddRectFilled(box.min, box.max - ImVec2(side_ > px(7) ? 1 : 0, side_ > px(7) ? 1 : 0), fill);
    const bool is_marked = part == Part::kYours;
    if (is_marked && is_untouched(cell)) hatch(list_, box);
    if (is_marked && cell.has_several_writers()) ring(list_, box, palette::kContested);
    if ((is_difference && !is_wrong) || (is_marked && is_picture() && is_untouched(cell))) return;
    const Label words = !is_difference      ? Label("{}", value.text)
                        : cell.is_unwritten ? Label("?")
                        : difference == 0   ? Label("colour")
                                            : Label("{:+.6g}", difference);
    const Font font = side_ > px(60) ? Font::kLargeCode : Font::kCode;
    const bool is_faint = value.text == "0" && !cell.is_wrong;
    if (0.62F * widest_ < side_ - px(3))
      draw_text(list_, box.centre(), {0.5F, 0.5F}, words, is_faint ? opaque(0x5A6477) : ink_on(fill), font,
                side_ - px(side_ > px(60) ? 24 : 3));
  }

  void draw_threads(ImVec2 corner, const ResultCell* pointed) const {
    for (int at = 0; at < with_idle_threads_.x * with_idle_threads_.y; ++at) {
      const glm::ivec2 place(at % with_idle_threads_.x, at / with_idle_threads_.x);
      if (place.x >= size_.x || place.y >= size_.y)
        list_.AddCircleFilled(box_at(corner, place).centre(), std::max(side_ / 12, 1.0F), palette::kDim);
    }
    const std::array<uint32_t, 3>& block = failing_.launches[0].block.sides;
    const ImVec2 far = corner + to_screen(with_idle_threads_);
    for (int x = 0; x <= with_idle_threads_.x; x += static_cast<int>(block[0]))
      list_.AddLine(corner + to_screen({x, 0}) - ImVec2(1, 1), {corner.x + to_screen({x, 0}).x - 1, far.y},
                    palette::kAccent);
    for (int y = 0; y <= with_idle_threads_.y; y += static_cast<int>(block[1]))
      list_.AddLine(corner + to_screen({0, y}) - ImVec2(1, 1), {far.x, corner.y + to_screen({0, y}).y - 1},
                    palette::kAccent);
    for (const auto& [thread, launch] : failing_.faulted)
      ring(list_, box_at(corner, home(thread, launch)), palette::kError);
    for (const uint32_t thread :
         pointed != nullptr ? std::span(pointed->writers) : std::span<const uint32_t>()) {
      if (const glm::ivec2 place = home(thread, pointed->launch);
          place.x < with_idle_threads_.x && place.y < with_idle_threads_.y)
        list_.AddRectFilled(box_at(corner, place).min, box_at(corner, place).max,
                            faded(palette::kAccent, 0x90));
    }
  }

  void draw_part(Part part, ImVec2 corner, const ResultCell* pointed) const {
    const std::array titles{"Input", failing_.is_cut_short ? "Yours, when it stopped" : "Yours", "Expected",
                            "Difference"};
    draw_text(list_, corner - ImVec2(0, px(4)), {0, 1}, titles.at(static_cast<size_t>(part)), palette::kText,
              Font::kStrong, to_screen(with_idle_threads_).x);
    list_.AddRectFilled(corner - ImVec2(1, 1), corner + to_screen(size_), palette::kHovered);
    for (const ResultCell& cell : results_.cells) {
      const Area box = box_of(corner, cell);
      draw_cell(part, cell, box);
      if (!is_picture() && size_.y > 1 && box.min.x == corner.x)
        draw_text(list_, {corner.x - px(5), box.centre().y}, {1, 0.5F}, Label("{}", cell.index),
                  palette::kDim, Font::kBody, px(26));
    }
    if (part == Part::kYours && has_homes_) draw_threads(corner, pointed);
    if (pointed != nullptr)
      list_.AddRect(box_of(corner, *pointed).min - ImVec2(1, 1), box_of(corner, *pointed).max, palette::kText,
                    0, 0, px(2));
  }

  const FailingCase& failing_;
  const ResultGrid& results_;
  std::vector<Part> parts_{Part::kYours, Part::kExpected, Part::kDifference};
  ImDrawList& list_ = *ImGui::GetWindowDrawList();
  glm::ivec2 size_{}, with_idle_threads_{};
  /// Each pixel on show has a thread that stands on it.
  bool has_homes_ = false;
  /// These are the side of a cell and the widest text in one, and the largest difference.
  float side_ = 1, widest_ = width_of("000", Font::kCode);
  double largest_ = 0;
};

}  // namespace

void draw_failing_case(Ui& ui, const FailingCase& failing, const Area& area) {
  const Zoomed zoomed(std::max(area.size().x / px(420), 0.72F));
  const Pane pane("failing case", area, palette::kBackdrop, {px(14), px(10)},
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  const ResultGrid& results = failing.results;
  text("The failing case", palette::kText, Font::kLarge);
  if (area.size().x > px(360)) ImGui::SameLine(ImGui::GetWindowContentRegionMax().x - px(170));
  if (button("Back to the live picture", nullptr, px(170))) ui.editor.shows_failing_case = false;
  const std::string part = results.cells.size() < results.count
                               ? fmt::format(", from {} on", results.name_of(results.cells[0]))
                               : "";
  prose(Label("{}{}",
              results.picture_width > 0 ? input_in_words(failing)
                                        : fmt::format("`{}`, for {}", results.name, input_in_words(failing)),
              part),
        palette::kDim);
  CaseView view(failing);
  view.draw_legend();
  const float foot = area.max.y - px(98);
  const ResultCell* pointed = view.draw({ImGui::GetCursorScreenPos(), {area.max.x - px(14), foot}});
  ImGui::SetCursorScreenPos({area.min.x + px(14), foot});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(3)});
  pointed != nullptr
      ? view.describe(*pointed)
      : paragraph(results.picture_width > 0 ? "Point at a pixel to see which threads wrote it."
                                            : "Point at an element to see which threads wrote it.");
  ImGui::PopStyleVar();
}

}  // namespace pixelrace
