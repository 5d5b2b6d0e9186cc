#include "app/ui/dialogs/folder_browser.hpp"

#include <algorithm>

#include "app/io/files/home.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/formats.hpp"

namespace pixelrace {
namespace {

bool is_worth_listing(const fs::path& file) {
  constexpr std::array kEndings{".cu", ".json", ".png", ".jpg", ".jpeg", ".yaml", ".yml"};
  return is_cloud_file(file) ||
         std::find(kEndings.begin(), kEndings.end(), lower_extension(file)) != kEndings.end();
}

Label size_text(uintmax_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size >= 1e9   ? Label("{:.1f} GB", size / 1e9)
         : size >= 1e6 ? Label("{:.1f} MB", size / 1e6)
                       : Label("{:.0f} kB", std::ceil(size / 1e3));
}

std::vector<std::pair<std::string, fs::path>> usual_places() {
  std::error_code ignored;
  std::vector<std::pair<std::string, fs::path>> places{{"Working folder", fs::current_path(ignored)},
                                                       {"Home", typed_path("~", {})}};
  for (const char* name : {"Desktop", "Documents", "Downloads"})
    places.emplace_back(name, typed_path("~", {}) / name);
  places.insert(places.end(), {{"Drives", "/media"}, {"Mounts", "/mnt"}, {"Computer", "/"}});
  std::erase_if(places, [&](const auto& place) { return !fs::is_directory(place.second, ignored); });
  return places;
}

}  // namespace

void FolderBrowser::enter(const fs::path& folder) {
  places_ = usual_places();
  if (folder_.empty()) folder_ = folder;
  listing_.start([folder](Progress& progress) { return list(folder, progress); });
}

void FolderBrowser::take_listing() {
  try {
    std::optional<Listing> listing = listing_.poll(std::chrono::milliseconds(20));
    if (!listing) return;
    folder_ = std::move(listing->folder);
    entries_ = std::move(listing->entries);
    last_clicked_ = 0;
    problem_.clear();
  } catch (const std::exception& error) {
    problem_ = message_of(error);
  }
}

FolderBrowser::Listing FolderBrowser::list(const fs::path& folder, Progress& progress) {
  std::error_code error, ignored;
  std::vector<Entry> entries;
  for (fs::directory_iterator item(folder, error); !error && item != fs::directory_iterator();
       item.increment(error)) {
    progress.check();
    const std::string name = item->path().filename().string();
    const bool is_folder = item->is_directory(ignored);
    if (!name.starts_with('.') && (is_folder || is_worth_listing(name)))
      entries.push_back({name, is_folder, is_folder ? 0 : item->file_size(ignored)});
  }
  if (error) throw Error(folder.string() + ": " + error.message());
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
    return std::pair(!a.is_folder, lower_case(a.name)) < std::pair(!b.is_folder, lower_case(b.name));
  });
  return {fs::canonical(folder, ignored), std::move(entries)};
}

FolderBrowser::Click FolderBrowser::select(size_t index, bool selects_several) {
  const ImGuiIO& io = ImGui::GetIO();
  const bool extends = selects_several && io.KeyShift, toggles = selects_several && io.KeyCtrl;
  const bool was_only_choice =
      entries_[index].selected && std::ranges::count(entries_, true, &Entry::selected) == 1;
  for (size_t i = 0; i < entries_.size(); ++i) {
    const bool in_range =
        extends ? i >= std::min(index, last_clicked_) && i <= std::max(index, last_clicked_) : i == index;
    entries_[i].selected = !entries_[i].is_folder && (toggles ? entries_[i].selected != in_range : in_range);
  }
  if (!extends) last_clicked_ = index;
  return extends || toggles ? Click{} : Click{entries_[index].name, was_only_choice};
}

std::vector<std::string> FolderBrowser::selected_files() const {
  std::vector<std::string> files;
  for (const Entry& entry : entries_) {
    if (entry.selected) files.push_back((folder_ / entry.name).string());
  }
  return files;
}

void FolderBrowser::select_none() {
  for (Entry& entry : entries_) entry.selected = false;
}

void FolderBrowser::draw_places(float height) {
  std::optional<fs::path> chosen;
  ImGui::BeginChild("places", {px(110), height});
  ImGui::Indent(px(4));
  ImGui::Spacing();
  for (size_t i = 0; i < places_.size(); ++i) {
    if (list_item(static_cast<int>(i), places_[i].first.c_str(), places_[i].second == folder_))
      chosen = places_[i].second;
  }
  ImGui::EndChild();
  if (chosen) enter(*chosen);
}

std::optional<FolderBrowser::Click> FolderBrowser::draw(float height, bool selects_several) {
  take_listing();
  if (button("Up", "To the folder that holds this one.", px(110), folder_.has_relative_path()))
    enter(folder_.parent_path());
  ImGui::SameLine();
  if (const auto typed = typed_box(folder_.string().c_str(), -FLT_MIN)) enter(typed_path(*typed, folder_));
  draw_places(height);
  ImGui::SameLine();
  std::optional<Click> click;
  std::optional<fs::path> next_folder;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, palette::kBar);
  ImGui::BeginChild("entries", {0, height});
  ImGui::Indent(px(8));
  ImGui::Spacing();
  for_each_visible_row(entries_.size(), [&](int i) {
    const Entry& entry = entries_[i];
    if (list_item(i, Label("{}{}", entry.name, entry.is_folder ? "/" : ""), entry.selected,
                  entry.is_folder ? palette::kAccent : palette::kText)) {
      if (entry.is_folder) next_folder = folder_ / entry.name;
      if (!entry.is_folder) click = select(i, selects_several);
    }
    if (entry.is_folder) return;
    const Label size = size_text(entry.bytes);
    ImGui::GetWindowDrawList()->AddText(
        ImGui::GetItemRectMax() - ImGui::CalcTextSize(size) - ImVec2(px(12), px(3)), palette::kDim, size);
  });
  if (next_folder) ImGui::SetScrollY(0);
  ImGui::EndChild();
  ImGui::PopStyleColor();
  if (next_folder) enter(*next_folder);
  if (!problem_.empty()) paragraph(problem_.c_str(), palette::kError);
  return click;
}

}  // namespace pixelrace
