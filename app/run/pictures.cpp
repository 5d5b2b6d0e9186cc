#include "app/run/pictures.hpp"

#include <fmt/format.h>

#include "app/io/images/png.hpp"
#include "cuda/base/error.hpp"
#include "render/buffers/array_picture.hpp"

namespace pixelrace {
namespace {

/// The program's own input may be a PNG of that name, so only a picture of a buffer is replaced.
bool is_taken(const fs::path& file) try {
  return fs::exists(fs::symlink_status(file)) && read_png_scene(file) != kPngOfABuffer;
} catch (const Error&) {
  return true;
}

}  // namespace

void prepare_folder_for_pictures(const fs::path& folder) try {
  fs::create_directories(folder);
  require_write_access(folder);
} catch (const std::system_error& error) {
  throw Error(fmt::format("{}: cannot write pictures there: {}", folder.string(), error.code().message()));
}

void write_pictures(const emu::Recording& recording, const RunOptions& options, const RunListener& listener,
                    Json& list) {
  for (const std::string& sentence : recording.omissions()) listener.on_note(sentence);
  for (const ArrayName& array : arrays_of(recording)) {
    const RecordedView view = view_of(recording, array, SIZE_MAX);
    if (!view.array.is_written_by_a_kernel || !view.contents || !view.offset_of(0, 0)) continue;
    std::string name = array.name;
    std::ranges::replace_if(
        name, [](char letter) { return letter == '/' || letter == ':'; }, '_');
    fs::path file = options.pictures / (name + ".png");
    for (int number = 2; options.if_taken != IfTaken::kReplace && is_taken(file); ++number) {
      listener.on_note(fmt::format("{} is no picture of a buffer, so it stays as it is", file.string()));
      file = options.pictures / fmt::format("{} ({}).png", name, number);
    }
    const ArrayPicture picture = picture_of(wrapped_for_an_image(view), Progress());
    write_png({file, IfTaken::kReplace}, picture.levels[0], std::string(kPngOfABuffer));
    Json faults = Json::array();
    for (size_t fault = 1; fault < kBufferFaults.size(); ++fault) {
      const auto& [key, words, colour] = kBufferFaults[fault];
      if (picture.counts[fault] > 0)
        faults.push_back({{"kind", key},
                          {"legend", words},
                          {"colour", fmt::format("#{:06x}", colour)},
                          {"count", picture.counts[fault]}});
    }
    list.push_back(
        {{"name", array.name},
         {"file", file.string()},
         {"shape", view.has_rows() ? Json{view.height(), view.width()} : Json::array({view.width()})},
         {"type", name_of_type(view.layout())},
         {"channels", view.layout().channels},
         {"faults", faults}});
  }
}

}  // namespace pixelrace
