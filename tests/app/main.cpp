// These tests also build whole programs, whose compilers call back into the program that started them.
#include <gtest/gtest.h>

#include "app/run/tools.hpp"
#include "cuda/device/helper_jobs.hpp"

int main(int argc, char** argv) {
  if (pixelrace::serve_as_helper(argc, argv)) return 0;
  if (const std::optional<int> status = pixelrace::serve_as_tool(argc, argv)) return *status;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
