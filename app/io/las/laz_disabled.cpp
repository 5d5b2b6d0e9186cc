// Takes the place of the other laz*.cpp in a build without laz-perf.
#include "app/io/las/laz.hpp"

#include "cuda/base/error.hpp"

namespace pixelrace {

bool laz_is_enabled() { return false; }

Reading read_laz_points(const InputFile& file, const LasHeader& /*header*/, Progress& /*progress*/) {
  file.fail(
      "this build cannot read LAZ. To enable it, run scripts/run again when online, or install laz-perf and "
      "configure with -DPIXELRACE_LAZ=ON");
}

std::string laszip_record_for(const LasHeader& /*header*/) { throw Error("this build cannot write LAZ"); }

void write_laz_points(std::ostream& /*out*/, const LasHeader& /*header*/,
                      const std::function<void(const TakeBatches&)>& /*give_all*/,
                      const Progress& /*progress*/) {
  throw Error("this build cannot write LAZ");
}

}  // namespace pixelrace
