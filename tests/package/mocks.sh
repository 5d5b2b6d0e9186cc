# Shared by the tests of the scripts: a copy of them in $work, and mock programs. Their first argument is the source.
# shellcheck shell=bash
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$1/scripts" "$1/packaging" "$work"
mkdir "$work/bin"
PATH=$work/bin:$PATH
unset CUDACXX CUDAToolkit_ROOT PIXELRACE_FETCHED_CUDA CONDA_PREFIX

# mock PROGRAM COMMANDS
mock() { printf '#!/usr/bin/env bash\n%s\n' "$2" >"$work/bin/$1" && chmod +x "$work/bin/$1"; }
# Makes an empty prefix, and notes what was asked for.
mock micromamba 'echo "$*" >>"$0.log"; until [ "$1" = -p ]; do shift; done
mkdir -p "$2/conda-meta"; echo {} >"$2/conda-meta/package.json"'
