import importlib

import numpy as np
import pytest


class Kind:
    """An array package on a device."""

    def __init__(self, name):
        self.name = name
        self.on_gpu = name in ("torch-cuda", "cupy")
        self.package = pytest.importorskip(name.split("-")[0])
        if name == "torch-cuda" and not self.package.cuda.is_available():
            pytest.skip("PyTorch sees no GPU")
        if name == "cupy" and not importlib.import_module("cupy").is_available():
            pytest.skip("CuPy sees no GPU")

    def put(self, array):
        if self.name.startswith("torch"):
            return self.package.tensor(np.ascontiguousarray(array), device="cuda" if self.on_gpu else "cpu")
        return self.package.array(array)

    def get(self, array):
        """Also checks that the array is of this kind."""
        own = self.put(np.zeros(1))
        assert type(array) is type(own)
        assert getattr(array, "device", None) == getattr(own, "device", None)
        if self.name.startswith("torch"):
            return array.detach().cpu().numpy()
        return array.get() if self.on_gpu else array


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy"])
def kind(request):
    return Kind(request.param)


@pytest.fixture(params=["torch-cuda", "cupy"])
def gpu_kind(request):
    return Kind(request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(7)
