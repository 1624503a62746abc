"""Hands the pictures and labels that Ultralytics has found to moondog.

So both agree on what a data.yaml holds, and on `fraction`, `classes`, `single_cls` and what is corrupt.
"""

from typing import Any

import numpy as np
import PIL.Image
from ultralytics.utils.ops import xyxyxyxy2xywhr

from moondog._dataset import Dataset


def _flip_pairs(flip_idx: list[int], count: int) -> list[tuple[int, int]]:
    partners = flip_idx or list(range(count))
    if sorted(partners) != list(range(count)) or any(partners[other] != i for i, other in enumerate(partners)):
        raise ValueError(f"flip_idx must swap joints in pairs, got {flip_idx}")
    return [(i, other) for i, other in enumerate(partners) if i < other]


class Records:
    """The training split, both as Ultralytics has it and as a loader takes it.

    Attributes:
        dataset: Ultralytics' own.
        samples: moondog's, in the same order.
        is_ordered: whether batches have different shapes, as under `rect`, so that they cannot be shuffled.
    """

    def __init__(self, dataset: Any, rect: bool) -> None:
        self.dataset = dataset
        self.channels: int = dataset.channels
        self.has_outlines = any(len(label["segments"]) for label in dataset.labels)
        self.flip_idx: list[int] = list(dataset.data.get("flip_idx") or [])
        self.joints: int = dataset.data["kpt_shape"][0] if dataset.use_keypoints else 0
        flip_pairs = _flip_pairs(self.flip_idx, self.joints) if self.joints else []

        sizes = {label["im_file"]: label["shape"] for label in dataset.labels}
        if rect:
            dataset.set_rectangle()  # which sorts the labels, and takes their sizes out
        self.is_ordered = rect and len(np.unique(dataset.batch_shapes, axis=0)) > 1

        targets = [self._target(label, *sizes[label["im_file"]]) for label in dataset.labels]
        if rect:
            for target, batch in zip(targets, dataset.batch, strict=True):
                target["per_image_canvas"] = dataset.batch_shapes[batch]
        self.samples = Dataset(
            [label["im_file"] for label in dataset.labels],
            targets=targets,
            classes=list(map(str, dataset.data["names"].values())),
            box_format="CXCYWHR" if dataset.use_obb else "CXCYWH",
            flip_pairs=flip_pairs or None,
            mode={1: "GRAY", 3: "RGB"}.get(self.channels, "unchanged"),
        )

    def _target(self, label: dict[str, Any], height: int, width: int) -> dict[str, Any]:
        """In pixels, where Ultralytics has shares of the picture."""
        if len(label["cls"]) == 0:
            return {}
        target = {
            "labels": label["cls"][:, 0].astype(np.int64),
            "boxes": label["bboxes"] * (width, height, width, height),
        }
        outlines = [outline * (width, height) for outline in label["segments"]]
        if self.dataset.use_obb:
            boxes = np.concatenate([xyxyxyxy2xywhr(np.array([outline])) for outline in outlines])
            target["boxes"] = boxes * (1, 1, 1, 1, -180 / np.pi)  # from radians clockwise
        elif outlines:
            target["polygons"] = outlines
        if self.joints:
            target["keypoints"] = label["keypoints"] * (width, height, 1)
        return target

    def is_bgra(self) -> bool:
        """Whether Ultralytics validates on blue first: it turns OpenCV's order round only if there are 3 channels."""
        if self.channels != 4:
            return False
        with PIL.Image.open(self.dataset.im_files[0]) as picture:
            return picture.mode in ("RGBA", "P", "LA")
