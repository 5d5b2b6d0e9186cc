# Part of setup.sh: finds out which CUDA the driver can run, and fetches a compiler for it.
# shellcheck shell=bash

# Prints nothing if there is no driver, or one too old. A driver runs the machine code of every toolkit up to its
# own major version.
cuda_for_driver() {
  local driver
  driver=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null) || return 0
  driver=${driver%%.*}
  [[ $driver =~ ^[0-9]+$ ]] || return 0
  if ((driver >= 580)); then
    echo 13.0
  elif ((driver >= 525)); then
    echo 12.9
  else
    say "NVIDIA's driver is version $driver, and the GPU back end needs 525 or later"
  fi
}

# has_toolkit_up_to MAJOR
has_toolkit_up_to() {
  local nvcc
  nvcc=$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)
  [[ $("$nvcc" --version 2>/dev/null) =~ release\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 12 && BASH_REMATCH[1] <= $1))
}

# fetch_cuda VERSION: later builds of this shell use it. NVIDIA's pip packages have no nvcc for CUDA 12.
fetch_cuda() {
  fetch_from_conda "cuda-$1" "cuda-version=$1" cuda-nvcc-impl cuda-cudart-static || return
  export PIXELRACE_FETCHED_CUDA=$root/.deps/cuda-$1
}

# Fetches a compiler if there is a driver, and no toolkit that suits it or that the user has named.
install_cuda() {
  local version
  [ -z "${CUDACXX:-}${CUDAToolkit_ROOT:-}${PIXELRACE_FETCHED_CUDA:-}" ] || return 0
  version=$(cuda_for_driver)
  if [ -z "$version" ] || has_toolkit_up_to "${version%.*}"; then return; fi
  fetch_cuda "$version" || say "no CUDA compiler could be fetched; the next build will try again"
}
