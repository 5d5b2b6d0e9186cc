"""Compares the checker with Oclgrind, as work a second with every check on.

Usage: python benchmarks/checker.py [PIXELRACE]. It needs Debian's oclgrind. Oclgrind is given smaller sizes,
since it is slow, and the time that it takes to start and compile is left out.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KERNELS = """
kernel void product(global const float* a, global const float* b, global float* c, int n) {
  local float as[16][16], bs[16][16];
  int x = get_local_id(0), y = get_local_id(1);
  int row = get_global_id(1), column = get_global_id(0);
  float sum = 0;
  for (int tile = 0; tile < n / 16; ++tile) {
    as[y][x] = a[row * n + tile * 16 + x];
    bs[y][x] = b[(tile * 16 + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += as[y][k] * bs[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void saxpy(global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = 2 * x[i] + y[i];
}
"""


def seconds_of_oclgrind(kernel: str, n: int) -> float:
    """The wall time of one launch, with its start."""
    if kernel == "product":
        shape, buffers = [f"{n} {n} 1", "16 16 1"], [f"<size={4 * n * n} fill=1>"] * 3
    else:
        shape, buffers = [f"{n} 1 1", "256 1 1"], [f"<size={4 * n} fill=1>"] * 2
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.cl").write_text(KERNELS)
        Path(folder, "launch.sim").write_text(
            "\n".join(["kernels.cl", kernel, *shape, *buffers, f"<size=4> {n}\n"])
        )
        start = time.perf_counter()
        done = subprocess.run(
            ["oclgrind-kernel", "--data-races", "launch.sim"],
            cwd=folder,
            check=True,
            capture_output=True,
            text=True,
        )
        seconds = time.perf_counter() - start
    if done.stderr:
        sys.exit(done.stderr)
    return seconds


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "pixelrace"
    command = [program, "bench", "--emulator", "--backend", "cpu", "--json"]
    rows = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    print(f"{'kernel':<10}{'Pixelrace, M/s':>16}{'Oclgrind, M/s':>16}{'times faster':>14}")
    for kernel, smallest, n, power in ("product", 16, 256, 3), ("saxpy", 256, 1 << 21, 1):
        row = next(row for row in rows if row["scene"] == "checker" and row["view"] == kernel)
        ours = row["points"] / row["ms"] / 1e3
        seconds = seconds_of_oclgrind(kernel, n) - seconds_of_oclgrind(kernel, smallest)
        theirs = (n**power - smallest**power) / seconds / 1e6
        print(f"{kernel:<10}{ours:>16.1f}{theirs:>16.2f}{ours / theirs:>14.0f}")


if __name__ == "__main__":
    main()
