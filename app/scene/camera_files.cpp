#include "app/scene/camera_files.hpp"

#include <algorithm>

#include "app/io/files/files.hpp"
#include "app/io/files/json.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/sensor/intrinsics.hpp"
#include "app/scene/setting_text.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

void read_camera_intrinsics(const std::string& text, Auto<4>& intrinsics, Auto<2>& size) {
  intrinsics = {}, size = {};
  if (text == "auto") return;
  const Intrinsics lens = read_intrinsics(text);
  intrinsics = Auto<4>::of({lens.fx, lens.fy, lens.cx, lens.cy});
  if (lens.width > 0 && lens.height > 0)
    size = Auto<2>::of({static_cast<double>(lens.width), static_cast<double>(lens.height)});
}

std::vector<double> read_extrinsic(const std::string& file) {
  const std::string text = read_small_file(file);
  if (lower_extension(file) != ".json") {
    const auto numbers = parse_numbers(text);
    if (!numbers || numbers->size() != 16)
      throw Error(file + ": expected the 16 numbers of a 4x4 matrix, and nothing else");
    return *numbers;
  }
  const Json json = parse_json(text, file);
  const Json columns = json.is_object() ? json.value("extrinsic", Json()) : Json();
  if (!columns.is_array() || columns.size() != 16 ||
      !std::all_of(columns.begin(), columns.end(), [](const Json& item) { return item.is_number(); })) {
    throw Error(file + ": expected \"extrinsic\", a list of 16 numbers column by column");
  }
  std::vector<double> rows(16);
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = columns[i % 4 * 4 + i / 4].get<double>();
  return rows;
}

}  // namespace pixelrace
