#include <gtest/gtest.h>

#include "cuda/device/helper_jobs.hpp"

int main(int argc, char** argv) {
  if (pixelrace::serve_as_helper(argc, argv)) return 0;
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
