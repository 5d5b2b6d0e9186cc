"""`run`, for whole programs."""

import os
import pty
import select
import signal
import subprocess

import pytest

import pixelrace as pr
from pixelrace import _program

COUNTER = r"""#include <cstdio>
#include <cstdlib>
__global__ void count(int* total, int rounds) {
  for (int i = 0; i < rounds; ++i) *total += STEP;
}
int main(int, char** words) {
  int *total, rounds = 0;
  cudaMallocManaged(&total, 4);
  *total = 0 * scanf("%d", &rounds);
  count<<<1, atoi(words[1])>>>(total, rounds);
  cudaDeviceSynchronize();
  printf("%d\n", *total);
}
"""


@pytest.fixture(autouse=True)
def in_a_folder_with_nvcc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("DISPLAY", "")
    if b"\nnvcc     none" in _program.run(["doctor"]):
        pytest.skip("there is no nvcc")


def test_a_right_program_is_true_and_has_its_output(tmp_path):
    (tmp_path / "count.cu").write_text(COUNTER)
    done = pr.run(tmp_path / "count.cu", [1], flags=["-DSTEP=2"], input="3")
    assert done
    assert (done.output, done.status, done.launches, done.findings) == ("6\n", 0, 1, [])


def test_a_race_in_text_names_no_temporary_file():
    done = pr.run(COUNTER, [2], flags=["-DSTEP=2"], input="1")
    assert not done
    assert done.verdict == "race"
    assert [(place["file"], place["line"]) for place in done.findings[0]["places"]] == [("main.cu", 4)] * 2
    assert "1. main.cu:4" in str(done)
    assert "pixelrace-" not in str(vars(done))


def test_a_program_that_does_not_compile_raises_nothing():
    done = pr.run(COUNTER)
    assert (done.verdict, done.status) == ("error", None)
    assert 'main.cu(4): error: identifier "STEP" is undefined' in done.report


def test_it_takes_a_command_or_a_source():
    assert pr.run(command=["sh", "-c", "pwd; exit 4"], cwd="/").output == "/\n"
    with pytest.raises(ValueError, match="either"):
        pr.run("a.cu", command=["make"])
    with pytest.raises(ValueError, match="needs a source file"):
        pr.run("program")


def test_a_long_launch_shows_its_progress_on_a_terminal(tmp_path):
    (tmp_path / "count.cu").write_text(COUNTER)
    screen, terminal = pty.openpty()
    command = ["env", "--default-signal=INT", _program.program(), "run", "count.cu", "-DSTEP=1", "--", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=terminal) as process:
        process.stdin.write(b"2000000000\n")
        process.stdin.close()
        shown = b""
        while b"count   0%" not in shown and select.select([screen], [], [], 120)[0]:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
    assert b"count   0%" in shown
    assert process.returncode == 130
