// Takes the place of laz.cpp in a build without laz-perf.
#include "app/io/las/laz.hpp"

namespace pixelrace {

bool laz_is_enabled() { return false; }

Reading read_laz_points(const InputFile& file, const LasHeader& /*header*/, Progress& /*progress*/) {
  file.fail(
      "this build cannot read LAZ. To enable it, put micromamba, mamba or conda on the PATH and run "
      "scripts/run again, or install laz-perf and configure with -DPIXELRACE_LAZ=ON");
}

}  // namespace pixelrace
