"""libsamepix through ctypes, for timing a resize without a process or files around it."""

import ctypes
from ctypes import byref, c_char, c_double, c_int32, c_size_t, c_void_p
from functools import cache
from pathlib import Path

import numpy as np

from common.command import SAMEPIX, Array
from common.libraries import Method

# In the order of the enums in samepix.h.
TYPES = ["", "uint8", "uint16", "int32", "float16", "bfloat16", "float32", "float64"]
LIBRARIES = ["", "pillow", "torch", "torchvision", "torchvision-v1", "tf", "tf1", "opencv", "onnx"]
MODES = ["", "nearest", "nearest-exact", "box", "area", "bilinear", "bilinear-exact", "hamming", "bicubic"]
MODES += ["lanczos", "lanczos3", "lanczos4", "lanczos5", "gaussian", "mitchellcubic"]
LEVELS = ["", "scalar", "avx2", "avx512", "neon"]
LATEST_RELEASE = -1
SWITCH = {None: 0, False: 1, True: 2}


class Shape(ctypes.Structure):
    _fields_ = [(name, c_int32) for name in ("width", "height", "channels", "type")]


class Spec(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_size_t),
        ("input", Shape),
        ("size", c_int32 * 2),
        ("scale", c_double * 2),
        ("crop", c_int32 * 4),
        ("method", c_int32 * 7),
        ("options", c_int32 * 19),
        ("release", c_int32),
        ("rest", c_int32 * 3),
    ]


@cache
def library() -> ctypes.CDLL:
    loaded = ctypes.PyDLL(str(Path(SAMEPIX).with_name("libsamepix.so")))
    loaded.samepix_plan_output.restype = Shape
    return loaded


class Resize:
    """Each call builds the plan, with its weight tables, and allocates the output, as the peers do."""

    def __init__(self, method: Method, image: Array, size: tuple[int, int], level: str) -> None:
        flags = [SWITCH[flag] for flag in (method.antialias, method.align_corners, method.half_pixel_centers)]
        settings = (LIBRARIES.index(method.library), MODES.index(method.mode), *flags, 0, LEVELS.index(level))
        shape = Shape(image.shape[1], image.shape[0], image.shape[2], TYPES.index(image.dtype.name))
        self.spec = byref(Spec(ctypes.sizeof(Spec), shape, size, method=settings, release=LATEST_RELEASE))
        self.image, self.library, self.plan = image, library(), c_void_p()
        self.result = byref(self.plan)
        if self.library.samepix_plan_create(self.spec, self.result, None):
            raise RuntimeError("samepix refused the resize")
        self.shape = (*size[::-1], image.shape[2])
        self.dtype = np.dtype(TYPES[self.library.samepix_plan_output(self.plan).type])
        self.library.samepix_plan_free(self.plan)
        # Converted once: the libraries' own bindings are compiled, and small cases take 40 microseconds.
        self.address, self.stride = c_void_p(image.ctypes.data), c_size_t(image.strides[0])
        self.output_stride = c_size_t(size[0] * image.shape[2] * self.dtype.itemsize)

    def __call__(self) -> Array:
        output = np.empty(self.shape, self.dtype)
        status = self.library.samepix_plan_create(
            self.spec, self.result, None
        ) or self.library.samepix_resize(
            self.plan,
            self.address,
            self.stride,
            byref(c_char.from_buffer(output.data)),
            self.output_stride,
            None,
        )
        self.library.samepix_plan_free(self.plan)
        if status:
            raise MemoryError
        return output
