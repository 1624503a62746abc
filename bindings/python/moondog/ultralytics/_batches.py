"""A moondog.Loader in the place of Ultralytics' DataLoader."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psutil

from moondog._loader import Loader
from moondog.ultralytics._records import Records
from moondog.ultralytics._settings import Settings


def _cache_bytes(setting: bool | str | None, processes: int) -> int:
    if str(setting).lower() == "disk":
        raise ValueError("moondog keeps no decoded pictures on disk: set cache='ram' or cache=False")
    return int(psutil.virtual_memory().available) // (2 * processes) if setting else 0


class _Share:
    """What a trainer asks of a sampler."""

    def __init__(self, length: int) -> None:
        self._length = length

    def __len__(self) -> int:
        return self._length

    def set_epoch(self, epoch: int) -> None:
        """Batches asks the trainer for the epoch, since a single process is never told it."""


class Batches:
    """Each `for` gives the batches of the trainer's epoch. The public names are those that the trainer reads."""

    def __init__(
        self, trainer: Any, records: Records, settings: Settings, batch_size: int, rank: int, world_size: int
    ) -> None:
        args = trainer.args
        if records.is_ordered and world_size > 1:
            raise ValueError("rect=True needs a single process, or pictures that all have the same proportions")
        self._trainer, self._records, self._settings = trainer, records, settings
        neighbours = int(os.environ.get("LOCAL_WORLD_SIZE", world_size))  # the processes on this machine
        self.dataset = records.dataset
        self.sampler = _Share(len(self.dataset) // world_size)
        self.batch_size = max(min(batch_size, len(self.sampler)), 1)
        self.drop_last = bool(args.compile)  # a short batch would be compiled anew
        self.num_workers = max(min(args.workers, (os.cpu_count() or 1) // neighbours), 1)
        self._options = {
            "batch_size": self.batch_size,
            "shuffle": not records.is_ordered,
            "drop_last": self.drop_last,
            "seed": args.seed % 2**64,
            "workers": self.num_workers,
            "rank": rank,
            "world_size": world_size,
            "cache": _cache_bytes(args.cache, neighbours),
            "uint8": True,  # the trainer divides by 255
            "arrays": "torch",
            "batch_recipe": Path(__file__).with_name("collate.lua"),
            "batch_parameters": {
                "task": args.task,
                "joints": records.joints,
                "mask_ratio": args.mask_ratio,
                "overlap_mask": args.overlap_mask,
                "bgra": records.is_bgra(),
            },
        }
        self._loader: Loader | None = None
        self._parameters: dict[str, Any] = {}
        self._length = len(self._open(0))

    def _open(self, epoch: int) -> Loader:
        """Parameters are fixed when a recipe loads, so new ones take a new loader."""
        parameters = self._settings.parameters(epoch, self._trainer.epochs)
        if self._loader is None or parameters != self._parameters:
            self.close()
            self._loader = Loader(self._records.samples, self._settings.recipe, parameters=parameters, **self._options)
            self._parameters = parameters
        return self._loader

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[dict[str, Any]]:
        epoch = getattr(self._trainer, "epoch", 0)
        loader = self._open(epoch)
        place = loader.state_dict()
        if (place["epoch"], place["batch"]) != (epoch, 0):  # else it has begun on these batches already
            loader.set_epoch(epoch)
        for batch in loader:
            yield batch | {"im_file": tuple(map(loader.path, loader.indices))}

    def reset(self) -> None:
        """Is called when mosaics close, which the next loop sees for itself."""

    def close(self) -> None:
        """Ends the threads. Another loop would start them again."""
        if self._loader is not None:
            self._loader.close()
        self._loader = None
