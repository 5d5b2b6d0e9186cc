"""What differs between NumPy, PyTorch and CuPy. The last two are never imported, only recognised."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = Any
"""A NumPy array, a PyTorch tensor or a CuPy array."""

_HOST = -1
_DLPACK_HOST = (1, 3)
_DLPACK_DEFAULT_STREAM, _DLPACK_NO_WAIT = 1, -1


def _as_numpy(name: str, value: object) -> NDArray[Any]:
    expected = f"{name}: expected a NumPy, PyTorch or CuPy array of numbers"
    if isinstance(value, np.ma.MaskedArray):
        value = value.filled(np.nan) if value.dtype.kind == "f" else value.filled(0)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{expected}: {error}") from None
    if array.dtype.kind not in "biufc" or array.dtype.itemsize > 8:
        found = f"dtype {array.dtype}" if array is value else type(value).__name__
        raise TypeError(f"{expected}, found {found}")
    if isinstance(value, (list, tuple)) and name == "points":
        return array.astype(np.float64)
    # DLPack cannot describe the fields of packed records, such as a ROS message's, or another byte order.
    if not (array.flags.aligned and array.dtype.isnative):
        return array.astype(array.dtype.newbyteorder("="))
    return array


class Place:
    """An array package and a device: where a call's results go. This one is NumPy's.

    A GPU waits while a small projection is set up, so the steps before its launch are the packages' own
    functions where they can be, with no Python around them.
    """

    def __init__(self) -> None:
        self.package: Any = np
        self.gpu = _HOST
        """CUDA's number for the device."""
        self.stream: Callable[[], int] = lambda: 0
        self.address_of: Callable[[Array], int] = attrgetter("ctypes.data")
        self.lend_own: Callable[[Array], object] = np.asarray
        """The form that the library takes, for an array of this place."""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Place, ()

    def empty(self, shape: Sequence[int], dtype: object) -> Array:
        return self.package.empty(shape, dtype)

    def empty_maps(self, shape: tuple[int, ...], checksums: int) -> tuple[Array, Array, Array]:
        """Room for a depth map, an index map and so many checksums, which are None if there are none."""
        package = self.package
        return (
            self.empty(shape, package.float32),
            self.empty(shape, package.int64),
            self.empty((checksums,), package.int32) if checksums else None,
        )

    def full(self, shape: Sequence[int], value: object, dtype: object) -> Array:
        return self.package.full(shape, value, dtype)

    def lend_matrix(self, name: str, value: Array) -> object:
        """As `lend_own`, for a camera's numbers, which may be whole ones, and of any package."""
        if value is None:
            return None
        place, array = place_of(name, value)
        array = place.with_fractions(array)
        if place is self or place.is_on_host():
            return place.lend_own(array)
        if isinstance(place, TorchPlace):
            array = array.detach()
        # The other package makes this stream wait for its own.
        return array.__dlpack__(stream=self.stream() or _DLPACK_DEFAULT_STREAM)

    def is_on_host(self) -> bool:
        return self.gpu == _HOST

    def with_fractions(self, array: Array) -> Array:
        return array.astype("float64") if array.dtype.kind in "iu" else array

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array)

    def adopt(self, name: str, value: object) -> Array:
        """An array of this place's package, without a copy if it is on this device already."""
        place, array = place_of(name, value)
        if not place.is_on_host():
            raise ValueError(f"{name}: expected it with the other arrays on the CPU, found it on a GPU")
        return place.to_numpy(array)


class TorchPlace(Place):
    def __init__(self, device: Any) -> None:
        super().__init__()
        self.package = torch = sys.modules["torch"]
        self.device = device
        self.address_of, self.lend_own = torch.Tensor.data_ptr, torch.utils.dlpack.to_dlpack
        self._quick_empty = None
        if device.type == "cuda":
            self.gpu = device.index
            # torch.cuda.current_stream takes longer than a small projection does.
            self.stream = partial(torch._C._cuda_getCurrentRawStream, self.gpu)
            # Compiled PyTorch code allocates with this, on the current GPU, in half the time of torch.empty.
            guards = getattr(getattr(torch._C, "_dynamo", None), "guards", None)
            self._quick_empty = getattr(guards, "_empty_strided_cuda", None)
            self._current_gpu, self._types = (
                torch._C._cuda_getDevice,
                (torch.float32, torch.int64, torch.int32),
            )

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return TorchPlace, (self.device,)

    def empty(self, shape: Sequence[int], dtype: object) -> Array:
        return self.package.empty(*shape, dtype=dtype, device=self.device)

    def empty_maps(self, shape: tuple[int, ...], checksums: int) -> tuple[Array, Array, Array]:
        empty = self._quick_empty
        if empty is None or len(shape) != 2 or self._current_gpu() != self.gpu:
            return Place.empty_maps(self, shape, checksums)
        strides, (float32, int64, int32) = (shape[1], 1), self._types
        return (
            empty(shape, strides, float32),
            empty(shape, strides, int64),
            empty((checksums,), (1,), int32) if checksums else None,
        )

    def full(self, shape: Sequence[int], value: object, dtype: object) -> Array:
        return self.package.full(shape, value, dtype=dtype, device=self.device)

    def lend_matrix(self, name: str, value: Array) -> object:
        if type(value) is self.package.Tensor and value.is_cuda and value.is_floating_point():
            return self.lend_own(value)
        return Place.lend_matrix(self, name, value)

    def with_fractions(self, array: Array) -> Array:
        return array if array.is_floating_point() else array.double()

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.detach().cpu())

    def adopt(self, name: str, value: object) -> Array:
        place, array = place_of(name, value)
        if isinstance(place, TorchPlace):
            return array
        if not place.is_on_host():
            return self.package.from_dlpack(array)
        return self.package.as_tensor(np.require(array, requirements=("C", "W")), device=self.device)


class CupyPlace(Place):
    def __init__(self, gpu: int) -> None:
        self.package = cupy = sys.modules["cupy"]
        self.gpu = gpu
        self.stream = lambda: cupy.cuda.get_current_stream(gpu).ptr
        self.address_of = attrgetter("data.ptr")
        self.lend_own = methodcaller("__dlpack__", stream=_DLPACK_NO_WAIT)
        self._current_gpu = cupy.cuda.runtime.getDevice

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return CupyPlace, (self.gpu,)

    def empty(self, shape: Sequence[int], dtype: object) -> Array:
        if self._current_gpu() == self.gpu:
            return self.package.ndarray(shape, dtype)
        with self.package.cuda.Device(self.gpu):
            return self.package.ndarray(shape, dtype)

    def full(self, shape: Sequence[int], value: object, dtype: object) -> Array:
        with self.package.cuda.Device(self.gpu):
            return self.package.full(shape, value, dtype)

    def to_numpy(self, array: Array) -> NDArray[Any]:
        return np.asarray(array.get())

    def adopt(self, name: str, value: object) -> Array:
        place, array = place_of(name, value)
        with self.package.cuda.Device(self.gpu):
            if place.is_on_host():
                return self.package.asarray(place.to_numpy(array))
            return array if isinstance(place, CupyPlace) else self.package.from_dlpack(array.detach())


_NUMPY = Place()
_torch_places: dict[int, Place] = {}
_cupy_places: dict[int, Place] = {}


def place_of(name: str, value: Any) -> tuple[Place, Array]:
    """Where `value` is, and `value` as an array of that place. Whatever else NumPy can read is NumPy's."""
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        if not (value.is_cuda or value.device.type == "cpu"):
            raise ValueError(
                f"{name}: expected a tensor on the CPU or on a CUDA GPU, found one on {value.device}"
            )
        gpu = value.get_device()
        return _torch_places.get(gpu) or _torch_places.setdefault(gpu, TorchPlace(value.device)), value
    cupy = sys.modules.get("cupy")
    if cupy is not None and isinstance(value, cupy.ndarray):
        gpu = value.data.device_id if value.size else cupy.cuda.runtime.getDevice()
        return _cupy_places.get(gpu) or _cupy_places.setdefault(gpu, CupyPlace(gpu)), value
    if not isinstance(value, np.ndarray) and hasattr(value, "__dlpack_device__"):
        if value.__dlpack_device__()[0] not in _DLPACK_HOST:
            raise TypeError(
                f"{name}: on a GPU, expected a PyTorch or CuPy array, found {type(value).__name__}; "
                "their from_dlpack takes it without a copy"
            )
        value = np.from_dlpack(value)
    return _NUMPY, _as_numpy(name, value)


def snapshot(name: str, value: Array) -> Array:
    """A copy of a camera's matrix. One on a GPU gets a checksum instead, since a copy would take a launch."""
    if type(value) is np.ndarray:
        return value.copy()
    if value is None:
        return None
    place, array = place_of(name, value)
    return place.to_numpy(array).copy() if place.is_on_host() else array


def to_numpy(value: object, name: str = "array") -> NDArray[Any]:
    """The numbers on the host, copied only if they are on a GPU."""
    place, array = place_of(name, value)
    return place.to_numpy(array)
