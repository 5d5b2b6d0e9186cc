#include "app/ui/viewport/buffer_view.hpp"

namespace pixelrace {
namespace {

Label thread_in_words(const emu::Launch& shape, uint32_t thread, const emu::Source& source, int line) {
  const uint32_t size = shape.block_threads();
  return Label("thread {}: blockIdx {}, threadIdx {}, on {}", thread, shape.grid.place_of(thread / size),
               shape.block.place_of(thread % size), without_folders(source.name_of(line), source));
}

void describe_writers(const RecordingBrowser::Pointed& pointed, BufferFault fault) {
  constexpr size_t kMostNamed = 2;
  const auto& [moment, threads, is_complete] = pointed.writers;
  if (!moment) {
    return text(fault == BufferFault::kNeverWritten && pointed.moment.is_cut_short
                    ? "The launch was cut short before anything wrote it."
                : fault == BufferFault::kNeverWritten ? "Nothing has written it."
                : is_complete                         ? "No launch or copy has written this value."
                                                      : "Its writers are left out of the recording.",
                palette::kDim);
  }
  if (threads.empty())
    return text(
        Label("Written by {} on {}.", pointed.moment.name,
              without_folders(pointed.moment.source->name_of(pointed.moment.line), *pointed.moment.source)),
        palette::kDim);
  constexpr size_t kMostListed = 8;
  size_t count = 0;
  std::string listed;
  for (size_t at = 0; at < threads.size(); ++at) {
    if ((at > 0 && threads[at].first == threads[at - 1].first) || ++count > kMostListed + 1) continue;
    listed += fmt::format("{}{}", count > 1 ? ", " : " ",
                          count > kMostListed ? "…" : std::to_string(threads[at].first));
  }
  text(Label("Written in {} by {}{}:{}", pointed.moment.name, is_complete ? "" : "at least ",
             emu::counted(count, "thread"), count > kMostNamed ? listed : ""),
       palette::kDim);
  for (const auto& [thread, line] : std::span(threads).first(std::min(threads.size(), kMostNamed)))
    text(thread_in_words(pointed.moment.shape, thread, *pointed.moment.source, line), palette::kAccent);
}

void describe_element(RecordingBrowser& browser, const ArrayPicture& picture, int64_t x, int64_t y) {
  const RecordedView& view = picture.view;
  const std::optional<size_t> offset = view.offset_of(x, y);
  const auto wild = picture.outside.find({x, y});
  browser.point_at(wild == picture.outside.end() && view == browser.view() ? offset : std::nullopt);
  const auto name_at = [&](int64_t column, int64_t row) {
    const auto size = static_cast<int64_t>(view.layout().element_bytes()),
               declared = static_cast<int64_t>(view.array.declared_bytes);
    const int64_t index = (row * static_cast<int64_t>(view.layout().row_bytes()) + column * size) /
                          (declared > 0 ? declared : size);
    return view.has_rows() ? Label("{}[{}], at ({}, {})", browser.array()->name, index, column, row)
                           : Label("{}[{}]", browser.array()->name, index);
  };
  if (wild != picture.outside.end()) {
    const emu::WildAccess& access = wild->second;
    const auto [column, row] = access.thread ? view.place_of(access.offset) : std::pair(x, y);
    text(Label("{} is {}", name_at(column, row).c_str(), facts_of(picture.wild_fault_at(x, y)).words),
         palette::kError, Font::kCode);
    const std::lock_guard lock(browser.recording()->mutex);
    const emu::RecordedMoment& moment =
        browser.recording()->moments[browser.recording()->buffers[browser.array()->buffer].wild_moment];
    if (!access.thread)
      return text(Label("The call on {} reaches it.",
                        without_folders(moment.source->name_of(access.line), *moment.source)),
                  palette::kDim);
    text(Label("{} in {} by:", access.writes ? "Written" : "Read", moment.name), palette::kDim);
    return text(thread_in_words(moment.shape, *access.thread, *moment.source, access.line), palette::kAccent);
  }
  if (!offset) return;
  constexpr size_t kMostChannels = 8;
  const BufferFault fault = view.fault_at(*offset);
  std::string values;
  for (size_t channel = 0;
       channel < std::min(view.layout().channels, kMostChannels) && fault != BufferFault::kNeverWritten;
       ++channel)
    values += fmt::format("{}{}{}", channel > 0 ? ", " : " = ",
                          view.layout().is_uniform() ? "" : view.layout().members[channel].name + ' ',
                          view.text_at(*offset, channel));
  const Label words("{}{}", name_at(x, y).c_str(), values);
  const Zoomed zoomed(clamped(
      ImGui::GetContentRegionAvail().x /
          std::max(width_of(words, Font::kCode) + width_of(facts_of(fault).words, Font::kBody) + px(10),
                   px(430)),
      0.7F, 1.0F));
  text(words, palette::kText, Font::kCode);
  if (fault != BufferFault::kNone) {
    ImGui::SameLine(0, px(10));
    text(facts_of(fault).words, opaque(facts_of(fault).colour));
  }
  if (browser.pointed() != nullptr) describe_writers(*browser.pointed(), fault);
}

const char* why_no_picture(Ui& ui) {
  const ProgramSession& program = ui.editor.program;
  return program.is_running() ? "The buffers appear here as the program runs."
         : program.browser.recording() == nullptr
             ? "Nothing has run yet. Run builds this program, and shows its buffers here."
         : program.browser.is_painting() ? ""
         : program.report() && !program.report()->program_status && !program.report()->was_interrupted
             ? "The program did not start. Its output says why."
             : "The program has used no buffer of the device's.";
}

}  // namespace

bool BufferView::navigate(const ArrayPicture& picture, const Area& room) {
  const ElementBox& extent = picture.extent;
  const glm::dvec2 corner(extent.left, extent.top),
      size(extent.right - extent.left, extent.bottom - extent.top), screen(room.size().x, room.size().y);
  if (const std::array sides{picture.view.width(), picture.view.height()};
      std::exchange(sides_, sides) != sides)
    magnify_ = 1;
  const double largest = px(120),
               fitting = std::min(picture.view.has_rows() ? std::min(screen.x / size.x, screen.y / size.y)
                                                          : screen.x / size.x,
                                  largest);
  // Whole steps keep all pixels one size.
  const double whole = std::floor(fitting * density()) / density(),
               fit = picture.view.has_rows() && whole > 0.7 * fitting ? whole : fitting;
  ImGui::SetCursorScreenPos(room.min);
  ImGui::InvisibleButton("buffer", room.size());
  const ImGuiIO& io = ImGui::GetIO();
  const bool is_hovered = ImGui::IsItemHovered();
  if (is_hovered && io.MouseWheel != 0) {
    const glm::dvec2 from_middle(io.MousePos.x - room.centre().x, io.MousePos.y - room.centre().y);
    const double before =
        std::exchange(magnify_, clamped(magnify_ * std::pow(2.0, io.MouseWheel / 2), 1.0, largest / fit));
    middle_ += from_middle / fit * (1 / before - 1 / magnify_);
  }
  if (ImGui::IsItemActive()) middle_ -= glm::dvec2(io.MouseDelta.x, io.MouseDelta.y) / (fit * magnify_);
  if (is_hovered && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) magnify_ = 1;
  const double zoom = fit * magnify_;
  const glm::dvec2 seen = screen / zoom, slack = glm::max(size - seen, 0.0) / 2.0;
  middle_ = glm::clamp(middle_, corner + size / 2.0 - slack, corner + size / 2.0 + slack);
  const glm::dvec2 start = glm::round((middle_ - seen / 2.0) * zoom) / zoom;
  region_ = {start.x, start.y, seen.x, seen.y};
  return is_hovered;
}

BufferView::Place BufferView::draw_image(Ui& ui, const std::shared_ptr<const ArrayPicture>& picture,
                                         const Area& room, bool is_hovered) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const Placement placement{room, region_};
  // Only what is on show goes to OpenGL, so a picture may be larger than any texture.
  const int level = clamped(static_cast<int>(-std::log2(placement.zoom() * density())), 0,
                            static_cast<int>(picture->levels.size()) - 1);
  const Image& image = picture->levels[level];
  const double step = 1 << level, above = static_cast<double>(picture->extent.top);
  const auto within = [&](double place, int side) {
    return clamped(static_cast<int>(place / step), 0, side);
  };
  const int left = within(region_.left, image.width - 1), top = within(region_.top - above, image.height - 1),
            right = within(region_.left + region_.width + step, image.width),
            bottom = within(region_.top + region_.height - above + step, image.height);
  const std::array part{level, left, top, right, bottom};
  if (std::exchange(uploaded_part_, part) != part || uploaded_.lock() != picture)
    texture_.upload(image, left, top, right - left, bottom - top);
  uploaded_ = picture;
  const auto corner = [&](int x, int y) {
    return placement.to_screen(std::min(x * step, static_cast<double>(picture->extent.right)) - 0.5,
                               std::min(y * step + above, static_cast<double>(picture->extent.bottom)) - 0.5);
  };
  list.PushClipRect(room.min - ImVec2(px(4), px(4)), room.max + ImVec2(px(4), px(4)), true);
  list.AddImage(texture_.id(), corner(left, top), corner(right, bottom));
  const glm::ivec2 pixel(glm::floor(placement.to_image(ImGui::GetMousePos()) + 0.5));
  const auto block = ui.editor.program.browser.block();
  if (block && ui.scene.presentation.overlay != ThreadOverlay::kNone) {
    const ThreadGrid grid{placement,
                          {static_cast<int>(picture->view.width()), static_cast<int>(picture->view.height())},
                          {block->first, block->second},
                          ui.scene.presentation.overlay,
                          // Coloured tints would pass for faults.
                          {faded(palette::kText, 0x30), faded(palette::kInk, 0x48)},
                          block->second == 0};
    draw_blocks(list, grid);
    if (is_hovered && !grid.is_flat && picture->view.offset_of(pixel.x, pixel.y))
      mark_block_and_warp(list, grid, pixel);
  }
  draw_over_buffer(list, *picture, placement);
  Place place(pixel.x, pixel.y);
  // The marks beyond the edge are larger than their elements.
  if (const auto near = picture->outside.lower_bound({pixel.x, pixel.y < 0 ? INT64_MIN : 0});
      !picture->view.offset_of(pixel.x, pixel.y) && !picture->outside.contains(place) &&
      near != picture->outside.end() &&
      length_of(placement.to_screen(static_cast<double>(near->first.first),
                                    static_cast<double>(near->first.second)) -
                ImGui::GetMousePos()) < px(6))
    place = near->first;
  if (is_hovered && placement.zoom() >= kGridZoom)
    list.AddRect(placement.to_screen(pixel.x - 0.5, pixel.y - 0.5),
                 placement.to_screen(pixel.x + 0.5, pixel.y + 0.5), palette::kText, 0, 0, px(2));
  list.PopClipRect();
  return place;
}

BufferView::Place BufferView::draw_plot(Ui& ui, const ArrayPicture& picture, const Area& room,
                                        bool is_hovered) const {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const PlotPlacement plot{room, region_.left, region_.width};
  draw_buffer_plot(list, picture, plot);
  list.PushClipRect(room.min, room.max, true);
  if (const auto block = ui.editor.program.browser.block();
      block && ui.scene.presentation.overlay != ThreadOverlay::kNone)
    draw_blocks(list, plot, block->first, ui.scene.presentation.overlay);
  const double element = std::floor(plot.element_at(ImGui::GetMousePos().x));
  if (is_hovered)
    list.AddRectFilled({plot.x_of(element), room.min.y},
                       {std::max(plot.x_of(element + 1), plot.x_of(element) + 1), room.max.y},
                       faded(palette::kText, 0x30));
  list.PopClipRect();
  return {is_hovered ? static_cast<int64_t>(element) : 0, 0};
}

void BufferView::draw(Ui& ui, const Area& area) {
  RecordingBrowser& browser = ui.editor.program.browser;
  const float floor = area.max.y - timeline_height(browser);
  if (floor < area.max.y) draw_run_timeline(browser, {{area.min.x, floor}, area.max});
  const Pane pane("buffer", {area.min, {area.max.x, floor}}, palette::kBackdrop, {px(14), px(10)},
                  ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse);
  const std::shared_ptr<const ArrayPicture> picture =
      browser.array() != nullptr ? browser.picture() : nullptr;
  if (browser.array() != nullptr) {
    text(browser.array()->name.c_str(), palette::kText, Font::kLarge);
    const ImVec2 after(ImGui::GetItemRectMax().x + px(10), ImGui::GetItemRectMax().y - px(2));
    draw_text(*ImGui::GetWindowDrawList(), after, {0, 1},
              shape_in_words(picture != nullptr ? picture->view : browser.view()), palette::kDim);
  }
  if (picture == nullptr) {
    ImGui::SetCursorPosY(ImGui::GetWindowHeight() * 0.45F);
    browser.point_at(std::nullopt);
    return paragraph(browser.problem().empty() ? Label("{}", why_no_picture(ui))
                                               : Label("{}", emu::sentence(browser.problem())));
  }
  const ImVec2 start = ImGui::GetCursorScreenPos();
  const float legend = draw_buffer_legend(*ImGui::GetWindowDrawList(), *picture, start,
                                          ImGui::GetContentRegionAvail().x),
              foot = floor - px(84);
  const Area all{{start.x, start.y + std::max(legend, px(20)) + px(10)}, {area.max.x - px(14), foot - px(8)}},
      room = picture->view.has_rows() ? all : inside_plot_axes(all);
  if (room.size().x < 1 || room.size().y < 1) return;
  const bool is_hovered = navigate(*picture, room);
  const auto [x, y] = picture->view.has_rows() ? draw_image(ui, picture, room, is_hovered)
                                               : draw_plot(ui, *picture, room, is_hovered);
  ImGui::SetCursorScreenPos({start.x, foot});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, px(2)});
  if (is_hovered && (picture->view.offset_of(x, y) || picture->outside.contains({x, y}))) {
    describe_element(browser, *picture, x, y);
  } else {
    browser.point_at(std::nullopt);
    paragraph("Point at an element to see its value and who wrote it. The wheel zooms in to the numbers.");
  }
  ImGui::PopStyleVar();
}

}  // namespace pixelrace
