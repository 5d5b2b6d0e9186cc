#pragma once

#include "app/cache/cache.hpp"
#include "app/run/session.hpp"

namespace pixelrace {

/// Gives the sources among the arguments of nvcc.
std::vector<fs::path> sources_among(const Arguments& arguments);

/// Gives the program that nvcc makes of the arguments. It lies in the cache, which spares the compiling until
/// a file that went into it changes, or else in `scratch`. Throws Error if it does not compile. Either way,
/// `inputs` gets the files that were read.
fs::path build_program(RunSession& session, Arguments arguments, const Cache& cache, const fs::path& scratch,
                       std::set<fs::path>& inputs);

}  // namespace pixelrace
