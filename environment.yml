# Everything that the build needs, without root:
#   micromamba create -f environment.yml && micromamba activate pixelrace
#   cmake -B build -G Ninja && cmake --build build
# or, for the Python module and the program: pip install .
name: pixelrace
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=3.22
  - ninja
  - python>=3.10
  - pip
  - c-compiler
  - cxx-compiler
  - cuda-version=12.*
  - cuda-nvcc
  - cuda-nvrtc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-cccl
  - libgl-devel
  - glfw
  - imgui
  - glad
  - glm
  - cli11
  - fmt
  - nlohmann_json
  - libpng
  - zlib
  - libjpeg-turbo
  - fast_float
  - liblzf
  - tbb-devel
  - yaml-cpp
  - pugixml
  - xxhash
  - laz-perf
  - proj  # only for its database, which the build reads with sqlite
  - sqlite
  - pkg-config
  - fontconfig
  - freetype
  - harfbuzz
  - fribidi
  - expat  # this and glib are named by the pkg-config files of fontconfig and harfbuzz
  - glib
  - font-ttf-ubuntu
  - font-ttf-source-code-pro
  - gtest
  - gmock
