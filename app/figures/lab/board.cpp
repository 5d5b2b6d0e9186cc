// The stepper's picture: the memory that threads fight over, above a row of variables for each thread.
#include <algorithm>
#include <numeric>

#include "app/figures/lab/parts.hpp"
#include "app/state/checking/feedback.hpp"

namespace pixelrace {
namespace {

using emu::Trace;

constexpr size_t kMostCells = 3, kMostWrites = 5, kMostRowsThatFit = 6;
constexpr float kCaptionWidth = 420;  ///< What a step does then fits the three lines above the cells.

/// Those that matter now come first. They are then drawn in the order of their names, so that none jumps
/// about.
std::vector<const Trace::Cell*> cells_on_show(const Trace& trace) {
  std::vector<const Trace::Cell*> cells(trace.memory.size());
  std::ranges::transform(trace.memory, cells.begin(), [](const Trace::Cell& cell) { return &cell; });
  const auto rank = [&](const Trace::Cell* cell) {
    const auto last = std::find_if(trace.steps.rbegin(), trace.steps.rend(),
                                   [&](const Trace::Step& step) { return cell->is_touched_by(step); });
    return std::pair(cell->is_current && last == trace.steps.rbegin() ? 0
                     : cell->is_current                               ? 1
                                                                      : 2,
                     last - trace.steps.rbegin());
  };
  std::ranges::stable_sort(cells, {}, rank);
  cells.resize(std::min(cells.size(), kMostCells));
  std::ranges::sort(cells, {}, [](const Trace::Cell* cell) { return std::tie(cell->name, cell->block); });
  return cells;
}

bool is_a_colour(const Trace::Cell& cell) { return cell.bytes.size() >= 3; }

bool has_yet_to_start(const Trace& trace) { return std::ranges::all_of(trace.steps, &Trace::Step::is_input); }

/// Gives null if the last move has read and written nothing.
const Trace::Step* latest_step(const Trace& trace) {
  const bool is_fresh =
      !trace.steps.empty() && trace.steps.back().position == emu::count_moves(trace.witness.moves);
  return is_fresh && !has_yet_to_start(trace) ? &trace.steps.back() : nullptr;
}

class Board {
 public:
  Board(const Trace& trace, std::span<const Trace::Cell* const> cells, SteppingSession* session)
      : trace_(trace), session_(session), cells_(cells) {
    for (const Trace::ThreadState& thread : trace.threads) {
      name_width_ = std::max(
          {name_width_, width_of(Label("Thread {}", thread.thread), Font::kHeadline),
           width_of(Label("{}, done", thread.role), state_font_) * (trace.knows_variables ? 0.7F : 1)});
    }
    for (size_t column = 0; column < trace.variables.size(); ++column) {
      float width = std::max(width_of(trace.variables[column].c_str(), Font::kLargeCode) * 0.65F, px(30));
      for (const Trace::ThreadState& thread : trace.threads)
        width = std::max(width, width_of(thread.values[column].c_str(), Font::kLargeCode));
      columns_.push_back(std::min(width, px(140)) + px(20));
    }
  }

  ImVec2 size() const {
    const float table =
                    gutter_ + name_width_ + px(24) + std::reduce(columns_.begin(), columns_.end()) + buttons_,
                rows = static_cast<float>(std::min(trace_.threads.size(), kMostRowsThatFit));
    return {std::max({table, px(150) * static_cast<float>(cells_.size()), px(kCaptionWidth)}),
            caption_ + cell_height_ + header_ + rows * row_};
  }

  void draw() {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    width_ = ImGui::GetContentRegionAvail().x;
    const bool is_at_the_start = session_ != nullptr && !session_->can_go_back();
    const Trace::Step* latest = is_at_the_start ? nullptr : latest_step(trace_);
    draw_caption(latest);
    const float cell_width = std::min(
        (width_ - gutter_ + px(10)) / static_cast<float>(std::max<size_t>(cells_.size(), 1)), px(420));
    std::optional<ImVec2> foot;
    for (size_t i = 0; i < cells_.size(); ++i) {
      const ImVec2 at = corner + ImVec2(gutter_ + cell_width * static_cast<float>(i), caption_);
      const Area box{at, at + ImVec2(cell_width - px(10), cell_height_)};
      const bool is_touched = latest != nullptr && cells_[i]->is_touched_by(*latest);
      draw_cell(*cells_[i], box, is_touched ? colour_of_thread(trace_, latest->thread) : palette::kLine);
      if (is_touched) foot = {box.min.x + px(24), box.max.y};
    }
    ImVec2 at = corner + ImVec2(gutter_, caption_ + cell_height_ + header_);
    draw_header(at);
    for (const Trace::ThreadState& thread : trace_.threads) {
      draw_row(thread, {at, {corner.x + width_, at.y + row_ - px(4)}},
               latest != nullptr && latest->thread == thread.thread);
      if (foot && latest->thread == thread.thread)
        draw_arrow(*foot, {at.x, at.y + row_ / 2 - px(2)}, *latest);
      at.y += row_;
    }
    ImGui::SetCursorScreenPos({corner.x, at.y});
    ImGui::Dummy({});
  }

 private:
  Label state_of(const Trace::ThreadState& thread) const {
    // A thread's place matters less than what it waits for, but what it works on is all that some traces
    // have.
    const bool has_role = !thread.role.empty() && (!trace_.knows_variables || thread.waits_for.empty());
    if (has_role) return Label("{}{}{}", thread.role, thread.waits_for.empty() ? "" : ", ", thread.waits_for);
    return thread.waits_for.empty() ? Label("at {}", trace_.source->name_of(thread.line))
                                    : Label("{}", thread.waits_for);
  }

  void draw_caption(const Trace::Step* latest) const {
    const UsingFont in(Font::kHeadline);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(2)});
    if (latest != nullptr) {
      prose(with_code_marked(fmt::format("Thread {} {}.", latest->thread, latest->text)).c_str(),
            colour_of_thread(trace_, latest->thread));
    } else if (session_ != nullptr && !session_->can_go_back() && !trace_.is_over) {
      prose(session_->has_planned_moves() ? "Press Next or Play, and watch." : "Which thread goes first?",
            palette::kDim);
    } else if (has_yet_to_start(trace_)) {
      prose("Nothing has happened yet.", palette::kDim);
    } else {
      prose(Label("Thread {} goes on to its next line.",
                  trace_.witness.moves.empty() ? 0 : trace_.witness.moves.back().thread),
            palette::kDim);
    }
    if (latest != nullptr && latest->kind == emu::Event::Kind::kBarrier && trace_.has_hidden_threads)
      prose("The block's other threads run too.", palette::kDim);
    if (latest != nullptr && latest->overwrites) {
      const Trace::Step& lost = trace_.steps[*latest->overwrites];
      prose(Label("It never saw thread {}'s {}, now lost.", lost.thread, lost.value), palette::kRacy);
    }
    ImGui::PopStyleVar();
  }

  void draw_cell(const Trace::Cell& cell, const Area& box, ImU32 edge) const {
    list_.AddRectFilled(box.min, box.max, palette::kBackdrop, px(8));
    list_.AddRect(box.min, box.max, edge, px(8), 0, px(2));
    const float middle = box.centre().x, room = box.size().x - px(16);
    if (cell.block && std::ranges::any_of(trace_.steps, [&](const Trace::Step& other) {
          return other.block && other.block != cell.block;
        }))
      draw_text(list_, {middle, box.min.y - px(2)}, {0.5F, 1}, Label("in block {}", *cell.block),
                palette::kDim);
    draw_text(list_, {middle, box.min.y + px(26)}, {0.5F, 0.5F}, cell.name.c_str(), palette::kDim,
              Font::kLargeCode, std::min(room, 0.8F * width_of(cell.name.c_str(), Font::kLargeCode)));
    const ImVec2 centre(middle, box.min.y + px(86));
    if (is_a_colour(cell)) {
      const ImVec2 half(std::min(room / 2, px(70)), px(30));
      list_.AddRectFilled(centre - half, centre + half,
                          IM_COL32(cell.bytes[0], cell.bytes[1], cell.bytes[2], 255), px(4));
      list_.AddRect(centre - half, centre + half, palette::kDim, px(4));
    } else {
      const bool is_short = width_of(cell.value.c_str(), Font::kHugeCode) < 1.7F * room;
      draw_text(list_, centre, {0.5F, 0.5F}, cell.value.c_str(), palette::kText,
                is_short ? Font::kHugeCode : Font::kLargeCode, room);
    }
    draw_writes(cell, {{box.min.x + px(8), box.max.y - px(44)}, box.max - ImVec2(px(8), px(8))});
  }

  /// Each write has its thread's colour, and a lost one is struck out.
  void draw_writes(const Trace::Cell& cell, const Area& strip) const {
    std::vector<const Trace::Step*> writes;
    for (const Trace::Step& step : trace_.steps) {
      if (step.changes_memory() && cell.is_touched_by(step)) writes.push_back(&step);
    }
    const std::span shown = std::span(writes).last(std::min(writes.size(), kMostWrites));
    const auto count = static_cast<float>(shown.size());
    const float width = std::min(strip.size().x / std::max(count, 1.0F), px(is_a_colour(cell) ? 120 : 64));
    float left = strip.centre().x - width * count / 2;
    for (const Trace::Step* write : shown) {
      const Area chip{{left + px(2), strip.min.y}, {left + width - px(2), strip.max.y}};
      const ImU32 colour = colour_of_thread(trace_, write->thread);
      list_.AddRectFilled(chip.min, chip.max, write->is_overwritten ? faded(colour, 0x60) : colour, px(4));
      const Label words = is_a_colour(cell) ? Label("thread {}", write->thread) : Label("{}", write->value);
      draw_text(list_, chip.centre(), {0.5F, 0.5F}, words,
                write->is_overwritten ? palette::kText : palette::kInk, Font::kHeadline,
                chip.size().x - px(4));
      if (write->is_overwritten)
        list_.AddLine({chip.min.x, chip.max.y}, {chip.max.x, chip.min.y}, palette::kRacy, px(3));
      left += width;
    }
  }

  void draw_header(ImVec2 first_row) const {
    const float y = first_row.y - px(18);
    if (!trace_.knows_variables && !trace_.variables.empty())
      draw_text(list_, {first_row.x + name_width_ + px(12), y}, {1, 0.5F}, "last read from", palette::kDim);
    float x = first_row.x + name_width_ + px(24);
    for (size_t column = 0; column < columns_.size(); x += columns_[column++]) {
      const char* name = trace_.variables[column].c_str();
      draw_text(list_, {x + columns_[column] / 2, y}, {0.5F, 0.5F}, name, palette::kDim, Font::kLargeCode,
                std::min(width_of(name, Font::kLargeCode) * 0.65F, columns_[column] - px(8)));
    }
  }

  void draw_row(const Trace::ThreadState& thread, const Area& box, bool moved_last) const {
    const ImU32 colour = colour_of_thread(trace_, thread.thread);
    list_.AddRectFilled(box.min, box.max, moved_last ? faded(colour, 0x30) : palette::kBar, px(6));
    draw_text(list_, box.min + ImVec2(px(10), px(3)), {}, Label("Thread {}", thread.thread), colour,
              Font::kHeadline);
    draw_text(list_, box.min + ImVec2(px(10), px(30)), {}, state_of(thread), palette::kDim, state_font_,
              name_width_ + px(12));
    float x = box.min.x + name_width_ + px(24);
    for (size_t column = 0; column < columns_.size(); x += columns_[column++]) {
      const std::string& value = thread.values[column];
      draw_text(list_, {x + columns_[column] / 2, box.centre().y}, {0.5F, 0.5F},
                value.empty() ? "·" : value.c_str(), value.empty() ? palette::kDim : palette::kText,
                Font::kLargeCode, columns_[column] - px(12));
    }
    if (session_ == nullptr || trace_.is_over) return;
    ImGui::SetCursorScreenPos({box.max.x - buttons_, box.centre().y - ImGui::GetFrameHeight() / 2});
    ImGui::PushID(static_cast<int>(thread.thread));
    if (button("Step", "Run this thread's next line. The keys 0 to 9 step the rows in their order.", px(56),
               thread.can_step))
      session_->make({thread.thread});
    ImGui::SameLine(0, px(2));
    if (button("…", "Other moves that a GPU may make", px(24), thread.can_step)) ImGui::OpenPopup("moves");
    draw_other_moves(thread);
    ImGui::PopID();
  }

  void draw_other_moves(const Trace::ThreadState& thread) const {
    if (!ImGui::BeginPopup("moves")) return;
    if (ImGui::MenuItem("Step its warp")) session_->make({thread.thread, emu::Move::Kind::kWarpStep});
    tooltip("The lanes that are furthest behind take one line together.");
    if (ImGui::MenuItem("Store late", nullptr, false, thread.stores_next))
      session_->make({.thread = thread.thread, .holds = true});
    tooltip("Its store stays on its way until you land it, as it may without a fence.");
    if (ImGui::MenuItem("Read stale", nullptr, false, thread.max_staleness > 0))
      session_->make({.thread = thread.thread, .staleness = 1});
    tooltip("Its read misses the last write, as a plain load may.");
    ImGui::EndPopup();
  }

  /// The arrow goes the way that the value does.
  void draw_arrow(ImVec2 cell, ImVec2 row, const Trace::Step& step) const {
    const ImU32 colour = colour_of_thread(trace_, step.thread);
    const float x = row.x - gutter_ + px(4), y = cell.y + px(17), head = px(7);
    const bool has_arrived = step.changes_memory();
    for (const ImVec2 point : {cell + ImVec2(0, step.reads() ? 0 : head), ImVec2(cell.x, y), ImVec2(x, y),
                               ImVec2(x, row.y), row - ImVec2(has_arrived ? 0 : head, 0)})
      list_.PathLineTo(point);
    list_.PathStroke(step.reads() || has_arrived ? colour : faded(colour, 0x60), ImDrawFlags_None, px(3));
    if (has_arrived)
      list_.AddTriangleFilled(cell, cell + ImVec2(head, 1.6F * head), cell + ImVec2(-head, 1.6F * head),
                              colour);
    if (step.reads())
      list_.AddTriangleFilled(row, row + ImVec2(-1.6F * head, head), row + ImVec2(-1.6F * head, -head),
                              colour);
  }

  const Trace& trace_;
  SteppingSession* session_;
  std::span<const Trace::Cell* const> cells_;
  ImDrawList& list_ = *ImGui::GetWindowDrawList();
  float gutter_ = px(24), caption_ = px(88), cell_height_ = px(172), header_ = px(52), row_ = px(58),
        buttons_ = session_ != nullptr ? px(90) : 0, name_width_ = 0, width_ = 0;
  Font state_font_ = trace_.knows_variables ? Font::kBody : Font::kLarge;
  std::vector<float> columns_;
};

}  // namespace

void draw_board(const Trace& trace, SteppingSession* session) {
  ImGui::BeginChild("board");
  const std::vector<const Trace::Cell*> cells = cells_on_show(trace);
  const ImVec2 room = ImGui::GetContentRegionAvail(), needed = Board(trace, cells, session).size();
  {
    const Zoomed zoomed(std::max(0.97F * std::min(room.x / needed.x, room.y / needed.y), 0.4F));
    Board(trace, cells, session).draw();
  }
  ImGui::EndChild();
}

}  // namespace pixelrace
