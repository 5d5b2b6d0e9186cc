"""`check`, and its verdicts."""

import json
import subprocess
import tempfile
from pathlib import Path

import pytest

import pixelrace as pr
from pixelrace import _program

RACY = "__global__ void count(int* total, int step) {\n  *total += step;\n}\n"
ATOMIC = "__global__ void count(int* total, int step) { atomicAdd(total, step); }"
LAUNCH = {"grid": 2, "block": (2, 2), "args": ["zeros:4", -1]}
DEPTH_TESTS = Path(__file__).resolve().parents[3] / "cuda/kernels/depth"


@pytest.fixture(autouse=True, scope="module")
def compiler():
    try:
        pr.check(ATOMIC, **LAUNCH)
    except RuntimeError as error:
        if "NVRTC" not in str(error):
            raise
        pytest.skip("there is no NVRTC")


def test_a_right_kernel_is_true():
    verdict = pr.check(ATOMIC, **LAUNCH)
    assert verdict
    assert (verdict.verdict, verdict.races, verdict.witness) == ("right", [], None)


def test_a_race_is_false_and_names_no_temporary_file(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    verdict = pr.check(RACY, **LAUNCH)
    assert not verdict
    assert verdict.races[0] == {"lines": [2, 2], "memory": "global"}
    assert str(verdict).startswith("kernel.cu: race\n")
    assert "pixelrace-" not in json.dumps(vars(verdict)).replace("pixelrace-scene", "")
    assert not any(tmp_path.iterdir())


def test_it_prints_as_the_program_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("-a.cu").write_text(RACY)
    command = [_program.program(), "check", "--grid=2", "--block=2x2", "--args=zeros:4,-1", "--", "-a.cu"]
    printed = subprocess.run(command, env=_program.environment(), capture_output=True, text=True, check=False)
    assert f"{pr.check('-a.cu', **LAUNCH)}\n" == printed.stdout


def test_a_task_checks_the_result():
    assert pr.check(DEPTH_TESTS / "atomic_plain.cu", "zbuffer")
    naive = pr.check((DEPTH_TESTS / "naive.cu").read_text(), task="zbuffer")
    assert not naive
    assert naive.witness["steps"]


def test_lists_and_tuples_are_buffers_and_structs(tmp_path):
    (tmp_path / "job.h").write_text("struct Job { bool on; int* values; };")
    text = """#include <job.h>
    __global__ void k(Job job) { assert(job.on && job.values[1] == WANTED); }"""
    options = {"grid": 1, "block": 1, "include_path": [tmp_path], "args": [(True, [4, 5])]}
    assert pr.check(text, define_macro={"WANTED": 5}, **options)
    assert pr.check(text, define_macro={"WANTED": 4}, **options).verdict == "fault"


def test_text_that_does_not_compile_is_a_verdict():
    verdict = pr.check("__global__ void broken() { missing; }", grid=1, block=1)
    assert verdict.verdict == "error"
    assert "missing" in verdict.message


def test_wrong_usage_raises():
    with pytest.raises(ValueError, match="check needs --task"):
        pr.check(RACY)
    with pytest.raises(ValueError, match="zbuffer"):
        pr.check(RACY, "zbufer")
    with pytest.raises(FileNotFoundError):
        pr.check("missing.cu", "zbuffer")
