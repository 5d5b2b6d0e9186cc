# Sourced after setup.sh: the environment that builds, tests and checks the Python package.
# shellcheck shell=bash disable=SC2154
python_tools=$root/.deps/python

install_python_tools() {
  local wanted=(nanobind==3.1.0 numpy pytest pillow opencv-python-headless ruff==0.17.8 mypy==2.5.0)
  [ "$(cat "$python_tools/installed" 2>/dev/null)" != "${wanted[*]}" ] || return 0
  [ "$(realpath "$(command -v python3)" | xargs dirname)" != /usr/bin ] || install_packages python3-venv python3-dev
  say "installing ${wanted[*]} into $python_tools"
  python3 -m venv "$python_tools"
  "$python_tools/bin/python" -m pip install -q --disable-pip-version-check "${wanted[@]}" >&2
  echo "${wanted[*]}" >"$python_tools/installed"
}
