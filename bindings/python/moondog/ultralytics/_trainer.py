"""moondog.ultralytics.Trainer."""

import copy
import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import torch
from ultralytics.cfg import get_cfg
from ultralytics.engine.trainer import BaseTrainer
from ultralytics.models import yolo
from ultralytics.nn.tasks import guess_model_task, yaml_model_load
from ultralytics.utils import DEFAULT_CFG
from ultralytics.utils.torch_utils import torch_distributed_zero_first

from moondog._recipe import Recipe
from moondog.ultralytics._batches import Batches
from moondog.ultralytics._records import Records
from moondog.ultralytics._settings import RECIPE, Settings

_TRAINERS = {
    "detect": yolo.detect.DetectionTrainer,
    "segment": yolo.segment.SegmentationTrainer,
    "pose": yolo.pose.PoseTrainer,
    "obb": yolo.obb.OBBTrainer,
}
_HEADS_WITH_OTHER_TRAINERS = ("RTDETR", "World", "YOLOE")

# Its base is the trainer of a task, which is known only once an instance is asked for.
if TYPE_CHECKING:
    _TaskTrainer = Any
else:
    _TaskTrainer = object


class Trainer(_TaskTrainer):  # type: ignore[misc]
    """Ultralytics' trainer for the model's task, with training batches from moondog. Validation is left as it is.

    To add it to a trainer of your own, put it first: `class Mine(Trainer, MyDetectionTrainer)`.

    Attributes:
        recipe: a Lua file, a ready recipe's name or a Recipe. By default RECIPE, which does what Ultralytics does.
        parameters: values for the recipe, which overrule those from Ultralytics' settings.
    """

    args: Any
    recipe: Recipe | str | os.PathLike[str] = RECIPE
    parameters: Mapping[str, Any] = MappingProxyType({})

    @classmethod
    def using(
        cls, recipe: Recipe | str | os.PathLike[str] | None = None, parameters: Mapping[str, Any] | None = None
    ) -> type["Trainer"]:
        """Gives a trainer with another recipe, or with parameters for it."""
        own = {
            "recipe": cls.recipe if recipe is None else recipe,
            "parameters": {**cls.parameters, **(parameters or {})},
        }
        return type(cls.__name__, (cls,), own)

    def __new__(cls, cfg: Any = DEFAULT_CFG, overrides: Any = None, *_: Any, **__: Any) -> "Trainer":
        if issubclass(cls, BaseTrainer):
            return object.__new__(cls)
        given = overrides or {}
        task = given.get("task") or (guess_model_task(given["model"]) if given.get("model") else get_cfg(cfg).task)
        if task not in _TRAINERS:
            raise ValueError(f"moondog's trainer is for the tasks {', '.join(_TRAINERS)}, and this model's is {task}")
        return object.__new__(type(f"{task.title()}{cls.__name__}", (cls, _TRAINERS[task]), {}))

    def get_model(self, cfg: Any = None, *arguments: Any, **named: Any) -> Any:
        head = (cfg if isinstance(cfg, dict) else yaml_model_load(cfg))["head"][-1][2]
        if head.startswith(_HEADS_WITH_OTHER_TRAINERS):
            raise ValueError(f"a model that ends in {head} needs other batches than moondog's trainer makes")
        return super().get_model(cfg, *arguments, **named)

    def get_dataloader(self, dataset_path: Any, batch_size: int = 16, rank: int = 0, mode: str = "train") -> Any:
        if mode != "train":
            return super().get_dataloader(dataset_path, batch_size, rank, mode)
        # The `rank` that is given counts within one machine.
        is_shared = rank != -1 and torch.distributed.is_available() and torch.distributed.is_initialized()
        place = (torch.distributed.get_rank(), torch.distributed.get_world_size()) if is_shared else (0, 1)
        with torch_distributed_zero_first(rank):
            dataset = self._scan_labels(dataset_path, batch_size)
        records = Records(dataset, rect=self.args.rect)
        return Batches(self, records, Settings(self.args, records, self.recipe, self.parameters), batch_size, *place)

    def _scan_labels(self, path: Any, batch_size: int) -> Any:
        """Ultralytics' data set, for its list of pictures and labels. It is never asked for pixels."""
        given = self.args
        self.args = copy.copy(given)
        self.args.cache = self.args.rect = False  # under `rect` it would forget the pictures' sizes
        try:
            return self.build_dataset(path, "train", batch_size)
        finally:
            self.args = given
