# Sourced after setup.sh: installs what the tests and the linters need.
# shellcheck shell=bash disable=SC2154
test_packages=(libgtest-dev libgmock-dev xvfb xauth xdotool xclip file x11-xkb-utils x11-utils fonts-wqy-microhei
  fonts-dejavu-core)
# The environment that builds, tests and checks the Python package.
python_tools=$root/.deps/python

install_python_tools() {
  local wanted=(nanobind==3.1.0 numpy pytest pillow opencv-python-headless nbclient ipykernel ruff==0.17.8 mypy==2.5.0)
  [ "$(cat "$python_tools/installed" 2>/dev/null)" != "${wanted[*]}" ] || return 0
  [ "$(realpath "$(command -v python3)" | xargs dirname)" != /usr/bin ] || install_packages python3-venv python3-dev
  say "installing ${wanted[*]} into $python_tools"
  python3 -m venv "$python_tools"
  "$python_tools/bin/python" -m pip install -q --disable-pip-version-check "${wanted[@]}" >&2
  echo "${wanted[*]}" >"$python_tools/installed"
}

# The tests of `pixelrace run` need a compiler, even where the build does not.
install_nvcc() {
  local wheels
  [ -z "${PIXELRACE_NVCC:-}" ] && ! has_toolkit_up_to 13 || return 0
  mapfile -t wheels < <(sed -n 's/^ *"\(nvidia-.*\)",$/\1/p' "$root/pyproject.toml")
  [ -e "$root/.deps/nvcc/nvidia" ] || fetch_from_pip nvcc "${wheels[@]}" || return 0
  export PIXELRACE_NVCC=$root/.deps/nvcc/nvidia/cu13/bin/nvcc
}

# install_test_tools [PACKAGE...]
install_test_tools() {
  install_packages "${build_packages[@]}" "${test_packages[@]}" "$@"
  install_substitutes
  install_laz
  install_nvrtc
  install_cuda
  install_nvcc
  install_python_tools
}

# Clang builds with the sanitizers much sooner than GCC, and they find more. Only a new build folder heeds this.
choose_sanitizer_compiler() {
  is_offered clang-22 || is_installed clang-22 || return 0
  install_packages clang-22 libclang-rt-22-dev
  export CC=clang-22 CXX=clang++-22
}

# Sets $linter. From version 22 it passes over the libraries' headers, and takes a third of the time.
install_linter() {
  linter=clang-tidy-22
  command -v $linter >/dev/null || is_offered $linter || linter=clang-tidy
  install_packages $linter
}
