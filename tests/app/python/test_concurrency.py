import faulthandler
import multiprocessing
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracle import SIZE, K, blob, pose

import pixelrace as pr

POSES = [pose(turn=(0.1, 0.03 * i, 0.2)) for i in range(12)]


def test_threads_share_points_and_a_cloud(kind, rng):
    points = blob(rng, 1_200_000 if kind.on_gpu else 100_000)
    given = kind.put(points)
    cloud = pr.Cloud(given)

    def both(camera):
        outs = pr.project(given, K, camera, size=SIZE), cloud.project(K, camera, size=SIZE)
        return [kind.get(out.index) for out in outs]

    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(both, POSES * 3))
    expected = list(pr.project(points, K, POSES, size=SIZE).index) * 3
    assert all(np.array_equal(pair, [index, index]) for pair, index in zip(found, expected, strict=True))


def test_small_projections_that_are_queued_together_keep_their_own_arguments(gpu_kind, rng):
    """On the default stream they replay one graph, whose kernel differs with the type and the lens."""
    points = blob(rng, 50_000)
    forms = [points.astype(dtype) for dtype in (np.float32, np.float64)]
    given, ballast = [gpu_kind.put(form) for form in forms], gpu_kind.put(blob(rng, 2_000_000))

    def each_of(clouds):
        def one(i):
            distortion = np.array([0.1, 0, 0, 0]) if i % 3 == 0 else None
            return pr.project(clouds[i % 2], K, POSES[i], size=(SIZE[0] - i, SIZE[1]), distortion=distortion)

        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(one, range(len(POSES))))

    each_of(given)  # which loads the kernels
    pr.project(ballast, K, POSES * 50, size=SIZE)
    for found, expected in zip(each_of(given), each_of(forms), strict=True):
        assert np.array_equal(gpu_kind.get(found.index), expected.index)
        assert np.array_equal(gpu_kind.get(found.depth), expected.depth)


def test_other_threads_run_meanwhile(rng):
    points, calls, seen = blob(rng, 500_000), [0], []
    go = threading.Event()
    watcher = threading.Thread(target=lambda: (go.wait(), seen.append(calls[0])))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the watcher runs only if the lock is given up
    try:
        watcher.start()
        go.set()
        while not seen and calls[0] < 200:
            pr.project(points, K, size=SIZE)
            calls[0] += 1
    finally:
        sys.setswitchinterval(interval)
    watcher.join()
    assert seen[0] < 200


class Views:
    def __init__(self, points, path):
        self.points, self.cloud, self.path = points, pr.Cloud(points), path

    def __len__(self):
        return len(POSES)

    def __getitem__(self, i):
        clouds = self.cloud, pr.Cloud(self.points[:70_000]), pr.load(self.path)
        outs = [cloud.project(K, POSES[i], size=SIZE) for cloud in clouds]
        return np.array([out.index for out in (*outs, pr.project(self.points, K, POSES[i], size=SIZE))])


@pytest.fixture
def scan(tmp_path, rng):
    np.savetxt(tmp_path / "scan.xyz", blob(rng, 3000), fmt="%.4f")
    return tmp_path / "scan.xyz"


WITH_DAEMONS = """
import atexit, os, pathlib, sys, threading
# Registered first, so it runs after the module's own.
atexit.register(lambda: print(len(pr.load(scan))))
import numpy as np, pixelrace as pr
scan, K = pathlib.Path(sys.argv[1]), np.eye(3)
points = np.random.default_rng(0).random((50_000, 3))
out = pr.project(points, K, size=(99, 99))
calls = [
    lambda: pr.project(points, K, size=(99, 99)), lambda: pr.Cloud(points), lambda: pr.load(scan),
    lambda: pr.unproject(out.depth, K), lambda: out.gather(points), out.visible, out.why_empty,
]
def repeat(call, started):
    while True:
        call()
        started.set()
for call in calls:
    started = threading.Event()
    threading.Thread(target=repeat, args=(call, started), daemon=True).start()
    started.wait()
if os.fork() == 0:
    sys.exit(0)
sys.exit(5 + os.wait()[1])
"""


def test_a_script_and_its_forked_child_end_well_while_daemon_threads_work(scan):
    command = [sys.executable, "-W", "ignore", "-c", WITH_DAEMONS, scan]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert (done.returncode, done.stdout.split(), done.stderr) == (5, ["3000", "3000"], "")


AROUND_A_FORK = """
import os
os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np, pixelrace as pr
def count_threads():
    print(len(os.listdir("/proc/self/task")))
points = np.random.default_rng(0).random((500_000, 3))
count_threads()
before = pr.project(points, np.eye(3), size=(99, 99))
if os.fork() == 0:
    os._exit(0)
os.wait()
count_threads()
assert np.array_equal(pr.project(points, np.eye(3), size=(99, 99)).index, before.index)
"""


def test_a_fork_leaves_the_thread_pool_first():
    """Otherwise the child now and then waits at exit for a lock of the pool's."""
    command = [sys.executable, "-W", "ignore", "-c", AROUND_A_FORK]
    at_first, after_the_fork = subprocess.check_output(command, timeout=120).split()
    assert after_the_fork == at_first


def send_view(views, i, pipe):
    faulthandler.dump_traceback_later(30, file=sys.__stderr__)
    pipe.send(views[i])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_works_in_a_worker_after_its_parent_used_every_core(rng, scan, method):
    views, context = Views(blob(rng, 100_000), scan), multiprocessing.get_context(method)
    for i in range(12 if method == "fork" else 1):
        expected = views[i]
        ours, theirs = context.Pipe()
        worker = context.Process(target=send_view, args=(views, i, theirs), daemon=True)
        worker.start()
        theirs.close()
        assert ours.poll(40), "the worker hangs"
        assert np.array_equal(ours.recv(), expected)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_works_in_a_data_loader(rng, scan):
    torch = pytest.importorskip("torch")
    views = Views(blob(rng, 4_200_000), scan)  # enough for the parent to take a GPU, if there is one
    loader = torch.utils.data.DataLoader(
        views, None, num_workers=2, timeout=120, multiprocessing_context="fork"
    )
    assert all(np.array_equal(found, views[i]) for i, found in enumerate(loader))


def test_a_result_can_go_between_processes(kind, rng):
    out = pr.project(kind.put(blob(rng, 500)), K, size=SIZE)
    copy = pickle.loads(pickle.dumps(out))
    assert np.array_equal(kind.get(copy.index), kind.get(out.index))
    assert np.array_equal(kind.get(copy.visible()), kind.get(out.visible()))


def test_work_joins_the_callers_stream_and_never_waits(gpu_kind, rng):
    """A stream that is being captured refuses any wait, and its graph holds only the work put on it."""
    points, poses = blob(rng, 1_200_000), np.array(POSES[:3])
    given, lens, package = gpu_kind.put(points), gpu_kind.put(K), gpu_kind.package
    cloud = pr.Cloud(given)

    def work():
        out = pr.project(given, lens, poses, size=SIZE, point_size=2)
        prepared = cloud.project(lens, poses, size=SIZE, point_size=2)
        return (
            out.index,
            out.visible(0.1),
            out.gather(given),
            pr.unproject(out.depth, K, poses),
            prepared.index,
        )

    expected = [gpu_kind.get(each) for each in work()]
    if gpu_kind.name == "cupy":
        with package.cuda.Stream(non_blocking=True) as stream:
            work()  # so that CuPy's pool has the arrays ready
            stream.begin_capture()
            results = work()
            replay = stream.end_capture().launch
    else:
        graph = package.cuda.CUDAGraph()
        with package.cuda.graph(graph):
            results = work()
        replay = graph.replay
    for each in results:
        each[...] = 0
    replay()
    for each, wanted in zip(results, expected, strict=True):
        assert np.array_equal(gpu_kind.get(each), wanted, equal_nan=True)


def test_one_packages_matrices_suit_anothers_points(gpu_kind, rng):
    torch, cupy = pytest.importorskip("torch"), pytest.importorskip("cupy")
    points = blob(rng)
    out = pr.project(gpu_kind.put(points), torch.tensor(K, device="cuda"), cupy.array(pose()), size=SIZE)
    expected = pr.project(points, K, pose(), size=SIZE)
    for features in torch.tensor(points, device="cuda"), cupy.array(points):
        assert np.array_equal(gpu_kind.get(out.gather(features)), expected.gather(points))
