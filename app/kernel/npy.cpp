#include "app/kernel/study.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>

#include "app/io/files/strings.hpp"
#include "app/io/records/scalar.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {
namespace {

struct Header {
  std::string type;
  bool is_by_columns;
  std::vector<uint64_t> shape;
  uint64_t end;
};

Header read_header(const InputFile& file) {
  const std::string start = file.read_up_to(0, 12);
  if (start.size() < 12 || !start.starts_with("\x93NUMPY"))
    file.fail("expected a NumPy array, as numpy.save writes it");
  const size_t at = start[6] == 1 ? 10 : 12,
               length = start[6] == 1 ? load<uint16_t>(&start[8]) : load<uint32_t>(&start[8]);
  // With brackets around its tuple, Python's dictionary is YAML.
  std::string text = file.read_up_to(at, std::min(length, kMaxTextBytes));
  std::ranges::replace(text, '(', '[');
  std::ranges::replace(text, ')', ']');
  try {
    const YAML::Node header = YAML::Load(text);
    return {header["descr"].as<std::string>(), header["fortran_order"].as<bool>(),
            header["shape"].as<std::vector<uint64_t>>(), at + length};
  } catch (const YAML::Exception&) {
    file.fail("expected an array of plain numbers, found the header {}", excerpt(text));
  }
}

std::vector<uint8_t> by_rows(const std::vector<uint8_t>& by_columns, const std::vector<uint64_t>& shape,
                             size_t size) {
  std::vector<uint8_t> bytes(by_columns.size());
  for (size_t from = 0; from < bytes.size() / size; ++from) {
    size_t to = 0, rest = from;
    for (const uint64_t side : shape) {
      to = to * side + rest % side;
      rest /= side;
    }
    std::copy_n(&by_columns[from * size], size, &bytes[to * size]);
  }
  return bytes;
}

}  // namespace

emu::Allocation read_npy(const InputFile& file) {
  const Header header = read_header(file);
  const std::string& name = header.type;
  const char kind = name.size() != 3 ? '?' : name[1] == 'i' ? 's' : name[1] == 'b' ? 'u' : name[1];
  const std::optional<emu::Type> type =
      name.ends_with("f2")
          ? emu::kF16
          : emu::type_named(fmt::format("{}{}", kind, kind == '?' ? 0 : 8 * (name[2] - '0')));
  if (!type)
    file.fail("expected integers, booleans, float16, float32 or float64, found the type {}", excerpt(name));
  double bytes = type->bytes;
  for (const uint64_t side : header.shape) bytes *= static_cast<double>(side);
  if (!(bytes <= emu::kMaxCheckedBytes))
    file.fail("the array is past the limit of {} MiB", emu::kMaxCheckedBytes >> 20);

  emu::Allocation array{.storage = std::vector<uint8_t>(static_cast<size_t>(bytes)), .element = {*type}};
  file.read(header.end, reinterpret_cast<char*>(array.storage.data()), array.storage.size());
  for (auto value = array.storage.begin(); name[0] == '>' && value != array.storage.end();
       value += type->bytes)
    std::reverse(value, value + type->bytes);
  if (header.is_by_columns) array.storage = by_rows(array.storage, header.shape, type->bytes);
  return array;
}

}  // namespace pixelrace
