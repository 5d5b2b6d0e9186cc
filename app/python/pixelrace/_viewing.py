"""The window, and shaded pictures."""

from __future__ import annotations

import os
import subprocess
import tempfile
import threading
import warnings
from contextlib import ExitStack, closing

import numpy as np

from . import _program
from ._calibration import Calibration
from ._flags import flags_of
from ._inputs import columns_of, comments_of, numbers_of, paths_in, write_ply
from ._picture import Picture
from ._scratch import Scratch

_PLACING_THE_CAMERA = ("extrinsic", "eye", "target", "view")
# Long enough for the program to refuse a setting or miss the display.
_SECONDS_TO_FAIL = 1.0


def _inputs_for(points: object, colours: object, settings: dict[str, object], scratch: Scratch) -> list[str]:
    """The program's INPUTs. An array goes to a file, and `settings` gains what that calls for."""
    if (paths := paths_in(points)) is not None:
        if colours is not None:
            raise ValueError("colours go with an array of points; for a file, give colour_by")
        return paths
    columns = columns_of(points, colours)
    if "value" in columns and settings.get("colour_by") is None:
        settings["colour_by"] = "value"
    settings["no_cache"] = True  # nothing could find the entry again
    write_ply(scratch.folder / "points.ply", columns, comments_of(points))
    return [str(scratch.folder / "points.ply")]


def _lens_of(K: object) -> dict[str, object]:
    matrix = numbers_of(K, "K").astype(np.float64)
    if matrix.shape != (3, 3):
        raise ValueError(f"K: expected the shape (3, 3), found {matrix.shape}")
    (fx, skew, cx), (below, fy, cy), last_row = matrix.tolist()
    if below != 0 or last_row != [0, 0, 1]:
        raise ValueError(f"K: expected [[fx, skew, cx], [0, fy, cy], [0, 0, 1]], found {matrix.tolist()}")
    return {"intrinsics": [fx, fy, cx, cy], "skew": skew or None}


def _spell_out_calibration(settings: dict[str, object]) -> None:
    """The program reads a calibration's file itself, and is given the numbers of a `Calibration`."""
    if not isinstance(settings.get("photo"), (str, os.PathLike, type(None))):
        raise TypeError(
            f"photo: expected the path of a PNG or JPEG, found {type(settings['photo']).__name__}"
        )
    calibration = settings.get("calibration")
    if not isinstance(calibration, Calibration):
        return
    del settings["calibration"]
    spelled = _lens_of(calibration.K) | {
        "intrinsics_size": calibration.size,
        "distortion": calibration.distortion,
        "fisheye": calibration.fisheye or None,
        "extrinsic": calibration.world_to_camera,
    }
    for keyword, value in spelled.items():
        if settings.get(keyword) is None:
            settings[keyword] = value


def _add_camera(K: object, world_to_camera: object, settings: dict[str, object]) -> None:
    def is_set(*keywords: str) -> bool:
        return any(settings.get(keyword) is not None for keyword in keywords)

    if K is not None:
        for other in ("intrinsics", "calibration"):
            if is_set(other):
                raise ValueError(f"K and {other} contradict each other; give one of them")
        if not is_set("size", "intrinsics_size", "photo"):
            raise ValueError("K needs the image that it is for; give size=(W, H)")
        settings |= {keyword: value for keyword, value in _lens_of(K).items() if value is not None}
        if world_to_camera is None and not is_set(*_PLACING_THE_CAMERA):
            world_to_camera = np.eye(4)
    if world_to_camera is not None:
        if is_set("extrinsic"):
            raise ValueError("world_to_camera and extrinsic contradict each other; give one of them")
        pose = numbers_of(world_to_camera, "world_to_camera").astype(np.float64)
        if pose.shape not in ((4, 4), (3, 4)):
            raise ValueError(f"world_to_camera: expected the shape (4, 4) or (3, 4), found {pose.shape}")
        settings["extrinsic"] = pose


def render(
    points: object,
    K: object = None,
    world_to_camera: object = None,
    *,
    size: tuple[int, int] | None = None,
    colours: object = None,
    **settings: object,
) -> Picture:
    """Draws a shaded picture, as `pixelrace render` does. It needs no display.

    The PNG carries no scene. For points in a file, `scene_out="scene.json"` saves one.

    Args:
        points: An (N, 3) array of any kind, a `Cloud`, or a path or a list of paths. NaN rows are skipped.
        K: The 3x3 camera matrix. Without it, the field of view is 60 degrees or `fov`.
        world_to_camera: 4x4 or 3x4. Without it, a camera that has a `K` stands at the origin and looks along
            z, and any other frames the cloud.
        size: (W, H), which `K` needs. Otherwise the default is (1280, 720).
        colours: (N, 3) as integers up to 255 or floats up to 1, or (N,) values to colour by.
        **settings: The command line's flags, such as `point_size=2`, `view="top"` or `filter=["class=2"]`.
            `calibration` is a path or a `Calibration`, and `photo` is a path.

    Raises:
        ValueError: An argument or a setting is wrong.
        RuntimeError: A file or a device failed.
    """
    if settings.get("scene_out") is not None and paths_in(points) is None:
        raise ValueError("scene_out needs points that are in a file, for the scene to name")
    # A scene names its files from where the picture lies, which is not known until `save`.
    settings |= {"size": size, "no_embed_scene": True}
    _add_camera(K, world_to_camera, settings)
    _spell_out_calibration(settings)
    with closing(Scratch()) as scratch:
        inputs = _inputs_for(points, colours, settings, scratch)
        flags = flags_of(settings, refused=("output", "frames", "poses", "report", "sequence"))
        picture = scratch.folder / "picture.png"
        _program.run(["render", *inputs, *flags, "--one-frame", f"--output={picture}"])
        return Picture(picture.read_bytes())


def show(
    points: object, colours: object = None, *, block: bool = True, **settings: object
) -> subprocess.Popen[bytes] | None:
    """Opens the points in Pixelrace's window.

    Args:
        points: An (N, 3) array of any kind, a `Cloud`, or a path or a list of paths. NaN rows are skipped.
        colours: (N, 3) as integers up to 255 or floats up to 1, or (N,) values to colour by.
        block: Whether to wait until the window is closed. Otherwise it may outlive Python.
        **settings: The command line's flags, such as `point_size=2` or `colour_by="height"`.

    Returns:
        With `block=False`, the window's process, to `wait()` for or `terminate()`.

    Raises:
        ValueError: An argument or a setting is wrong.
        RuntimeError: There is no display, or the window failed.
    """
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise RuntimeError(
            "there is no display for the window, as neither DISPLAY nor WAYLAND_DISPLAY is set; "
            "pixelrace.render needs none"
        )
    _spell_out_calibration(settings)
    with ExitStack() as stack:
        scratch = stack.enter_context(closing(Scratch()))
        # A pipe would break, and end the window, if Python went first.
        errors = stack.enter_context(tempfile.TemporaryFile())
        inputs = _inputs_for(points, colours, settings, scratch)
        if paths_in(points) is None:
            settings["temporary"] = True
        window = subprocess.Popen(
            [_program.program(), *inputs, *flags_of(settings)],
            env=_program.environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            pass_fds=[scratch.lifeline],
            start_new_session=not block,
        )
        stack.callback(window.wait)
        stack.callback(window.terminate)

        def pass_on(status: int) -> None:
            errors.seek(0)
            news = b"pixelrace: Saved "  # the window has said so itself, and it is no warning
            _program.pass_on(
                status, b"".join(line for line in errors if not line.startswith(news)), stacklevel=3
            )

        def see_out(held: ExitStack) -> None:
            with held:
                try:
                    pass_on(max(window.wait(), 0))  # a signal is most likely the caller's `terminate`
                except (ValueError, RuntimeError) as error:
                    warnings.warn(str(error), stacklevel=1)

        try:
            status = window.wait(None if block else _SECONDS_TO_FAIL)
        except subprocess.TimeoutExpired:
            threading.Thread(target=see_out, args=[stack.pop_all()], daemon=True).start()
        else:
            pass_on(status)
        return None if block else window
