"""Hands the pictures and labels that Ultralytics has found to moondog.

So both agree on what a data.yaml holds, and on `fraction`, `classes`, `single_cls` and what is corrupt.
"""

import os
import shutil
import struct
import tempfile
import weakref
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from ultralytics.utils.ops import xyxyxyxy2xywhr


def _counts(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def _text(value: str) -> bytes:
    encoded = os.fsencode(value)
    return _counts(len(encoded)) + encoded


def _numbers(values: Any) -> bytes:
    return _counts(np.size(values)) + np.asarray(values, "<f4").tobytes()


def _joint_names(flip_idx: list[int], count: int) -> list[str]:
    """moondog pairs joints by their names."""
    partners = flip_idx or list(range(count))
    if sorted(partners) != list(range(count)) or any(partners[other] != i for i, other in enumerate(partners)):
        raise ValueError(f"flip_idx must swap joints in pairs, got {flip_idx}")
    return [
        f"joint_{i}" if i == other else f"{'left' if i < other else 'right'}_joint_{min(i, other)}"
        for i, other in enumerate(partners)
    ]


class Records:
    """A data set for moondog.Loader at `path`, for as long as this lives. records.lua describes its file.

    Attributes:
        dataset: Ultralytics' own, in the same order.
        is_ordered: whether batches have different shapes, as under `rect`, so that they cannot be shuffled.
    """

    def __init__(self, dataset: Any, rect: bool) -> None:
        self.dataset = dataset
        self.channels: int = dataset.channels
        self.has_outlines = any(len(label["segments"]) for label in dataset.labels)
        self.flip_idx: list[int] = list(dataset.data.get("flip_idx") or [])
        self.joints: int = dataset.data["kpt_shape"][0] if dataset.use_keypoints else 0
        joint_names = _joint_names(self.flip_idx, self.joints) if self.joints else []

        sizes = {label["im_file"]: label["shape"] for label in dataset.labels}
        if rect:
            dataset.set_rectangle()
        self.is_ordered = rect and len(np.unique(dataset.batch_shapes, axis=0)) > 1

        folder = Path(tempfile.mkdtemp(prefix="moondog-"))
        weakref.finalize(self, _remove, folder, os.getpid())
        self.path = shutil.copy(Path(__file__).with_name("records.lua"), folder)
        with open(folder / "records.bin", "wb") as file:
            for names in (list(map(str, dataset.data["names"].values())), joint_names):
                file.write(_counts(len(names)) + b"".join(map(_text, names)))
            file.write(_counts(len(dataset.labels)))
            for index, label in enumerate(dataset.labels):
                size, canvas = sizes[label["im_file"]], dataset.batch_shapes[dataset.batch[index]] if rect else (0, 0)
                file.write(_text(os.path.abspath(label["im_file"])) + _counts(*size, *canvas, len(label["cls"])))
                file.writelines(self._object(label, row, np.array(size[::-1])) for row in range(len(label["cls"])))

    def _object(self, label: dict[str, Any], row: int, scale: Any) -> bytes:
        centre, size = label["bboxes"][row].reshape(2, 2) * scale
        outline = label["segments"][row] * scale if len(label["segments"]) else []
        rotation = []
        if self.dataset.use_obb:
            (box,) = xyxyxyxy2xywhr(np.array([outline]))
            centre, size, rotation, outline = box[:2], box[2:4], np.degrees(box[4:]), []
        points = label["keypoints"][row] * (*scale, 1) if self.joints else []
        parts = [centre - size / 2, centre + size / 2], rotation, outline, points
        return _counts(int(label["cls"][row, 0])) + b"".join(map(_numbers, parts))

    def is_bgra(self) -> bool:
        """Whether Ultralytics validates on blue first: it turns OpenCV's order round only if there are 3 channels."""
        if self.channels != 4:
            return False
        with PIL.Image.open(self.dataset.im_files[0]) as picture:
            return picture.mode in ("RGBA", "P", "LA")


def _remove(folder: Path, process: int) -> None:
    if os.getpid() == process:  # and not in a forked worker of the validation
        shutil.rmtree(folder, ignore_errors=True)
