#pragma once

#include <map>
#include <string>
#include <vector>

namespace pixelrace {

/// The frames of an export that show no point.
class EmptyFrames {
 public:
  /// In rising order.
  void add(int frame, const std::string& reason);
  /// One for each reason, such as "frames 3, 7-9 are empty: the cloud is behind the camera".
  std::vector<std::string> warnings(bool are_numbered) const;

 private:
  struct Span {
    int first, last;
  };

  std::map<std::string, std::vector<Span>> by_reason_;
};

}  // namespace pixelrace
