"""moondog.File."""

import functools
import os
from typing import Any

import numpy as np

from moondog import _library as c
from moondog._tensors import Result


class File:
    """A picture file that a Recipe decodes by itself, and a JPEG only where the recipe reads it.

    It stands anywhere in a sample, as in `ImageFolder(root, recipe, loader=moondog.File)`, and comes back as
    C x H x W: a torch tensor where torch is installed, and else a NumPy array. It is turned upright as its EXIF says.
    Under the name of a mask, or in a `moondog.Mask`, it gives H x W class numbers as they are stored.

    Args:
        source: a path, the file's bytes, or a dict with `bytes` and `path` as Hugging Face's data sets hold.
        mode: "RGB", "GRAY", "RGBA" or "unchanged". By default a photograph is RGB, and a file of more bits or bands
            keeps them.

    Attributes:
        path: None for bytes that have no name.
        data: the bytes, or None for a file on disk.
    """

    def __init__(self, source: Any, mode: str | None = None) -> None:
        self.path: str | None = None
        self.data: bytes | None = None
        self.mode = mode
        if isinstance(source, str | os.PathLike):
            self.path = os.fsdecode(source)
        elif isinstance(source, bytes | bytearray | memoryview):
            self.data = bytes(source)
        elif isinstance(source, dict) and (source.get("bytes") is not None or source.get("path")):
            self.path = os.fsdecode(source["path"]) if source.get("path") else None
            self.data = None if source.get("bytes") is None else bytes(source["bytes"])
        else:
            raise TypeError(
                f"a File takes a path, a picture file's bytes, or a dict with `bytes` or `path`, got {source!r:.80}"
            )

    def with_mode(self, mode: str | None) -> "File":
        """The same file, read in another mode."""
        return File({"bytes": self.data, "path": self.path}, mode)

    @property
    def size(self) -> tuple[int, int]:
        """(width, height) when upright, in PIL's order. It takes only the header."""
        return self._facts.width, self._facts.height

    @property
    def canvas_size(self) -> tuple[int, int]:
        """(height, width), as boxes and key points take it."""
        return self._facts.height, self._facts.width

    @property
    def width(self) -> int:
        return int(self._facts.width)

    @property
    def height(self) -> int:
        return int(self._facts.height)

    @property
    def shape(self) -> tuple[int, int, int]:
        """C x H x W, as a recipe gets it as a picture."""
        return self._facts.given_channels, *self.canvas_size

    @functools.cached_property
    def _facts(self) -> c.FileFacts:
        facts = c.FileFacts()
        c.probe_file(self._describe("Image"), facts)
        return facts

    def _describe(self, kind: str, range: tuple[float, float] | None = None) -> c.File:
        """`kind` is a name in `c.TYPES`."""
        file = c.File(path=c.text(self.path), type=c.TYPES.index(kind), mode=c.text(self.mode))
        if self.data is not None:
            file.bytes, file.size = self.data, len(self.data)
        if range:
            file.black, file.white = range
        return file

    def _decode(self, kind: str) -> Any:
        """With its channels first."""
        lazy, computed = c.sample_new(None), c.sample_new(None)
        try:
            c.add_file(lazy, None, self._describe(kind))
            c.sample_check(lazy)
            c.add_value(computed, None, c.at(c.values(lazy), 0))
            c.sample_check(computed)
            return Result(computed, c.at(c.values(computed), 0)).numpy()
        finally:
            c.sample_free(lazy)
            c.sample_free(computed)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        """Decodes all of it: H x W x C, or H x W for one channel, as of a PIL image."""
        pixels = self._decode("Image")
        return np.ascontiguousarray(pixels[0] if len(pixels) == 1 else np.moveaxis(pixels, 0, -1), dtype)

    def __getstate__(self) -> dict[str, Any]:
        return {"path": self.path, "data": self.data, "mode": self.mode}

    def __repr__(self) -> str:
        source = repr(self.path) if self.data is None else f"<{len(self.data)} bytes>"
        return f"File({source}" + (f", mode={self.mode!r})" if self.mode else ")")
