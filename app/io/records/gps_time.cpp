#include "app/io/records/gps_time.hpp"

#include "app/io/files/strings.hpp"

namespace pixelrace {
namespace {

constexpr std::string_view kGpsTimeComment = "comment gps_time_kind ", kOffsetWord = "offset ";

}  // namespace

std::string GpsTimeKind::name() const {
  if (!offset) return "week";
  return offset == kAdjustedStandard ? "adjusted_standard"
                                     : std::string(kOffsetWord) + std::to_string(*offset);
}

std::string gps_time_comment(const GpsTimeKind& kind) {
  return std::string(kGpsTimeComment) + kind.name() + '\n';
}

std::optional<GpsTimeKind> gps_time_in_comments(std::string_view header) {
  const size_t at = header.find(kGpsTimeComment);
  if (at == std::string_view::npos) return std::nullopt;
  std::string_view name = header.substr(at + kGpsTimeComment.size());
  name = trimmed(name.substr(0, name.find_first_of("\r\n")));
  for (const GpsTimeKind& kind : {GpsTimeKind(), GpsTimeKind{GpsTimeKind::kAdjustedStandard}}) {
    if (name == kind.name()) return kind;
  }
  const auto offset =
      name.starts_with(kOffsetWord) ? number_in<uint64_t>(name.substr(kOffsetWord.size())) : std::nullopt;
  if (!offset || *offset > UINT16_MAX) return std::nullopt;
  return GpsTimeKind{static_cast<uint16_t>(*offset)};
}

}  // namespace pixelrace
