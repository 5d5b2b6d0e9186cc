# Part of setup.sh: fetches packages into .deps/, which needs no root.
# shellcheck shell=bash
python=python3

# fetch_from_pip FOLDER PACKAGE...
fetch_from_pip() {
  "$python" -m pip --version >/dev/null 2>&1 || install_packages python3-pip
  PIP_ROOT_USER_ACTION=ignore "$python" -m pip install -q --no-deps --only-binary :all: --target "$root/.deps/$1" \
    "${@:2}" >&2
}

# create_conda_prefix PREFIX [--no-deps] PACKAGE...: with the user's conda client, or else with one from pip.
create_conda_prefix() {
  local tool client=$root/.deps/rattler
  for tool in micromamba mamba conda; do
    command -v "$tool" >/dev/null || continue
    "$tool" create -y -q --override-channels -c conda-forge -p "$@" >&2 && return
    rm -rf "$1"
  done
  [ -e "$client" ] || "$python" -c 'import rattler' 2>/dev/null || fetch_from_pip rattler py-rattler==0.30.0 || return
  PYTHONPATH=$client${PYTHONPATH:+:$PYTHONPATH} "$python" "$root/scripts/create_conda_prefix.py" "$@" >&2
}

# fetch_from_conda FOLDER [--no-deps] PACKAGE...: does nothing the second time.
fetch_from_conda() {
  local prefix=$root/.deps/$1 record unpacked
  # The licences come last, so a fetch that was interrupted starts again.
  [ ! -e "$prefix/licences" ] || return 0
  say "fetching $1 from conda-forge into $prefix"
  rm -rf "$prefix"
  create_conda_prefix "$prefix" "${@:2}" || { rm -rf "$prefix" && return 1; }
  mkdir "$prefix/licences"
  for record in "$prefix"/conda-meta/*.json; do
    unpacked=$(sed -n 's/.*"extracted_package_dir": *"\([^"]*\)".*/\1/p' "$record")
    [ ! -d "$unpacked/info/licenses" ] || cp -r "$unpacked/info/licenses" "$prefix/licences/$(basename "$record" .json)"
  done
}
