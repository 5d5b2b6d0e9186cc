"""Times Pixelrace from Python beside its peers. docs/performance.md gives the method and the figures."""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
import peers
from peers import Call, Matrix, Size

import pixelrace as pr

Case = tuple[int, int, Size]
GPU_CASES: list[Case] = [
    (120_000, 1, (1242, 375)),
    (1_000_000, 1, (1280, 720)),
    (1_000_000, 64, (1280, 720)),
    (16_000_000, 1, (1920, 1080)),
    (100_000_000, 1, (1920, 1080)),
]
CPU_CASES = [GPU_CASES[1], GPU_CASES[3]]


def scene(package: Any, random: Any, cameras: int, size: Size) -> tuple[Any, Matrix, Matrix]:
    """A wavy sheet that fills the view, from (2, N) random numbers, and cameras that look at it."""
    width, height = size
    focal = height / 2 / np.tan(np.radians(30))
    K = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
    x, y = (random[0] - 0.5) * float(width / focal), (random[1] - 0.5) * float(height / focal)
    z = 5 + 0.5 * package.sin(9 * x) * package.cos(7 * y)
    poses = np.tile(np.eye(4), (cameras, 1, 1))
    for number, pose in enumerate(poses):
        angle = 0.002 + 0.0005 * number
        pose[::2, ::2] = [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
        pose[:3, 3] = -0.01, 0.002, 0.001
    return package.stack([x * z, y * z, z], 1), K, poses if cameras > 1 else poses[0]


def median_ms(calls: dict[str, Call], wait: Callable[[], None]) -> dict[str, float]:
    """The calls take turns, so that a change in the machine's speed meets them all."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(5):
        for name, call in calls.items():
            call()
            wait()
            until, count = time.perf_counter() + 0.1, 0
            while (start := time.perf_counter()) < until or count < 3:
                call()
                wait()
                times[name].append(time.perf_counter() - start)
                count += 1
    return {name: round(1000 * statistics.median(each), 4) for name, each in times.items()}


def measure(
    case: Case, points: Any, K: Matrix, poses: Matrix, others: dict[str, Call], wait: Callable[[], None]
) -> dict[str, object]:
    size = case[2]
    wait()
    start = time.perf_counter()
    cloud = pr.Cloud(points, backend="cpu" if isinstance(points, np.ndarray) else "cuda")
    preparing = time.perf_counter() - start
    ours: dict[str, Call] = {
        "project": lambda: pr.project(points, K, poses, size=size),
        "cloud": lambda: cloud.project(K, poses, size=size),
    }
    if not isinstance(points, np.ndarray):
        cupy_points, gpu_K, gpu_poses = (
            sys.modules["cupy"].from_dlpack(points),
            *map(points.new_tensor, (K, poses)),
        )
        ours["project_cupy"] = lambda: pr.project(cupy_points, K, poses, size=size)
        ours["project_gpu_cameras"] = lambda: pr.project(points, gpu_K, gpu_poses, size=size)

    def on_host(array: Any) -> Any:
        return np.ravel(array if isinstance(array, np.ndarray) else sys.modules["cupy"].asarray(array).get())

    exact = pr.project(on_host(points).reshape(-1, 3), K, poses, size=size)
    for out in ours["project"](), ours["cloud"]():
        if not (
            (on_host(out.index) == exact.index.ravel()).all()
            and (on_host(out.depth) == exact.depth.ravel()).all()
        ):
            sys.exit(f"{case}: Pixelrace differs from its own CPU back end")
    # A peer rounds in its own way, so a few points on the borders of pixels land elsewhere.
    agreement = {
        name: np.isclose(on_host(call()[0]), exact.depth.ravel(), 1e-6).mean()
        for name, call in others.items()
    }
    return {
        "points": case[0],
        "cameras": case[1],
        "size": size,
        "ms": median_ms(ours | others, wait),
        "preparing_ms": round(1000 * preparing, 1),
        "pixels_that_agree": {name: round(float(share), 4) for name, share in agreement.items()},
    }


def gpu_rows() -> Iterator[dict[str, object]]:
    import cupy
    import torch

    torch.manual_seed(1)
    for case in GPU_CASES:
        points, K, poses = scene(torch, torch.rand(2, case[0], device="cuda"), *case[1:])
        others = {
            "torch": peers.scatter(points, K, poses, case[2], compiled=False),
            "torch_compile": peers.scatter(points, K, poses, case[2], compiled=True),
            "fused": peers.fused(points, K, poses, case[2]),
        }
        row = measure(case, points, K, poses, others, cupy.cuda.runtime.deviceSynchronize)
        yield {"device": torch.cuda.get_device_name()} | row


def cpu_rows() -> Iterator[dict[str, object]]:
    for case in CPU_CASES:
        points, K, pose = scene(np, np.random.default_rng(1).random((2, case[0]), np.float32), *case[1:])
        others = {}
        if find_spec("open3d"):
            others["open3d"] = peers.open3d_depth(points, K, pose, case[2])
        else:
            print("skipped Open3D, which is not installed", file=sys.stderr)
        row = measure(case, points, K, pose, others, lambda: None)
        yield {"device": f"CPU, {len(os.sched_getaffinity(0))} cores"} | row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backend", choices=["cpu", "cuda"], help="cuda needs PyTorch and CuPy")
    for row in gpu_rows() if parser.parse_args().backend == "cuda" else cpu_rows():
        print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
