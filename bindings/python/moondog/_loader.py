"""moondog.Loader."""

import ctypes
import os
import sys
import warnings
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any, Literal

import numpy as np

from moondog import _library as c
from moondog import _opening as opening
from moondog import _sampling as sampling
from moondog._batch import Batch, Geometry
from moondog._conversions import Arrays, choose_arrays, parameter_sample
from moondog._dataset import Dataset
from moondog._opening import StrPath
from moondog._origins import remember
from moondog._recipe import Recipe, check_count, runtime_options
from moondog._samples import Sample
from moondog._tensors import Result

_PATIENCE = 0.05  # seconds to wait in C at a time, so that Python can handle signals in between
_STATE_FIELDS = ("version", "epoch", "batch", "fingerprint")
_END = object()
_SAMPLING = {"_sampler": None, "_weights": None, "_trains": False, "_given_ranks": (None, None)}


def _read_report(value: int, like: Any) -> Any:
    return Sample(0).read_value(value, like, lambda result, _: result.copy())


class Loader:
    """Batches of a data set, made ahead on C threads. Each `for` over it is one epoch.

    Args:
        dataset: a folder of pictures or of classes, a file of annotations, tar shards, a .lua file of records, or
            a Dataset.
        recipe: a Lua file, the name of a ready recipe, or a Recipe, whose source, parameters and limits are used.
        batch_size: samples in a batch.
        shuffle: gives each epoch an order of its own.
        seed: of the order and of the recipe's draws. All ranks need the same.
        workers: threads; 0 is one for each core. The batches do not depend on it.
        rank: which of `world_size` disjoint shares this loader gives. Those of a training are equal. Without `shuffle`
            and `drop_last` they hold every sample, and a rank may have one batch fewer than another.
        world_size: the number of ranks. Under torch.distributed, a loader that shuffles takes both from there, and any
            other needs this.
        drop_last: leaves out an epoch's last batch if it is short.
        parameters: values for what the recipe declares by `md.parameters`.
        batch_recipe: is called on each whole batch, for CutMix and MixUp.
        batch_parameters: those of `batch_recipe`.
        collate: "stack" stacks pictures and lists per-object fields, "pad" pads those and adds `counts`, and also pads
            pictures of unequal sizes. "list" gives a list of the samples for each value of the call.
        on_error: "fail" raises for a batch with a bad sample. "skip" warns, and puts another sample in its place.
        prefetch: batches made ahead: by default as few as keep the workers busy.
        cache: bytes of decoded pictures to keep, or a size such as "8G".
        fast: decodes a JPEG that is much reduced at a smaller scale, which changes pixels.
        device: "cpu", "cuda" or "cuda:N", where pictures are computed.
        arrays: "torch" or "numpy". By default torch, where it is installed.
        split: the one to serve, by default the training split. "all" mixes them.
        images: the folder of the pictures, where the annotations do not lead to it.
        masks: the masks' folder, or the name of such folders, or what the masks' names end with.
        kind: what to read `dataset` as, such as "coco", whatever else is there.
        mode: of the pictures: "RGB", "GRAY", "RGBA" or "unchanged". By default photographs are RGB, and a data set
            of more bits or bands keeps them.
        range: black and white of pictures beyond 8 bits, such as (0, 4095).
        sampler: a sequence of indices or a torch sampler, which is gone through anew in each epoch.
        weights: draws each epoch's samples with replacement, each as likely as its weight.
        balanced: likewise, so that all classes are equally likely.
        repeats: how often in a row each drawn sample is served, augmented anew. An epoch keeps its length.
        uint8: leaves pictures as bytes: `T.ToModelInput` does nothing.
        channels_last: lays pictures out as torch.channels_last does. Their shape stays B x C x H x W.

    Attributes:
        classes: names by label.
        split: the one that is served, or None if the data set has none.
        dataset_length: the samples in that split, over all ranks.
        indices: the sample in each row of the latest batch, from 0.
        copies: which copy of its sample each row is, from 0.
        geometry: how each row lies on its source.
        skipped: a message for each bad sample that the latest batch went without.
    """

    batch_sampler = None  # Lightning reads it of any loader that has a `sampler`

    def __init__(
        self,
        dataset: Dataset | StrPath,
        recipe: Recipe | StrPath,
        *,
        batch_size: int = 1,
        shuffle: bool = False,
        seed: int = 0,
        workers: int | None = 0,
        rank: int | None = None,
        world_size: int | None = None,
        drop_last: bool = False,
        parameters: Mapping[str, Any] | None = None,
        batch_recipe: Recipe | StrPath | None = None,
        batch_parameters: Mapping[str, Any] | None = None,
        collate: Literal["stack", "pad", "list"] = "stack",
        on_error: Literal["fail", "skip"] = "fail",
        prefetch: int | None = None,
        cache: int | str = 0,
        fast: bool = False,
        device: object = "cpu",
        arrays: Arrays | None = None,
        split: str | None = None,
        images: StrPath | None = None,
        masks: StrPath | None = None,
        kind: str | None = None,
        mode: str | None = None,
        range: tuple[float, float] | None = None,
        sampler: Iterable[int] | None = None,
        weights: Any = None,
        balanced: bool = False,
        repeats: int = 1,
        uint8: bool = False,
        channels_last: bool = False,
    ) -> None:
        if not isinstance(dataset, Dataset | str | bytes | os.PathLike):
            raise TypeError(
                f"dataset must be a path or a moondog.Dataset, got a {type(dataset).__name__}. "
                "moondog.Dataset(paths, labels) makes one from lists, and its `subset` picks samples"
            )
        if sampler is not None:
            sampling.check_sampler(sampler)
        if batch_parameters and batch_recipe is None:
            raise ValueError("batch_parameters were given without a batch_recipe")
        self._arrays = choose_arrays(arrays)
        if self._arrays == "numpy" and str(device).startswith("cuda"):
            raise ValueError(f"batches on {device} are torch tensors: NumPy cannot hold them")
        name, source, self._parameters = opening.recipe_parts(recipe, parameters)
        batch_name, batch_source, self._batch_parameters = opening.recipe_parts(batch_recipe, batch_parameters)
        self._limits = opening.strictest((recipe, batch_recipe))
        self._samples = dataset if isinstance(dataset, Dataset) else None
        self._options: dict[str, Any] = {
            "dataset": None if isinstance(dataset, Dataset) else c.text(dataset),
            "split": c.text(split),
            "images": c.text(images),
            "masks": c.text(masks),
            "kind": c.text(kind),
            "mode": c.text(mode),
            "range": None if range is None else ",".join(map(str, range)).encode(),
            "recipe": name,
            "recipe_source": source,
            "batch_recipe": batch_name,
            "batch_recipe_source": batch_source,
            "device": c.text(opening.device_name(device)),
            "seed": check_count("seed", seed, bits=64),
        }
        self._sampler, self._given_ranks = sampler, (rank, world_size)
        self._weights = None if weights is None else np.array(weights, np.float64)
        if self._weights is not None and self._weights.ndim != 1:
            raise ValueError(f"weights must have one number for each sample, got the shape {self._weights.shape}")
        draws = weights is not None or balanced or repeats != 1
        self._trains = bool(shuffle or draws or sampling.is_for_training(sampler))
        counts = {"batch_size": batch_size, "workers": workers, "repeats": repeats}
        flags = {"shuffle": shuffle, "drop_last": drop_last, "fast": fast, "balanced": balanced, "uint8": uint8}
        flags = {name: bool(flag) for name, flag in (flags | {"channels_last": channels_last}).items()}
        named = counts | flags | {"prefetch": prefetch, "cache": cache, "collate": collate, "on_error": on_error}
        self._settings = [opening.setting(name, value) for name, value in named.items() if value is not None]
        for message in self._open():
            warnings.warn(message, stacklevel=2)

    def _choose_ranks(self) -> tuple[int, int]:
        return sampling.choose_ranks(*self._given_ranks, self._trains, self._sampler)

    def _follow_ranks(self) -> None:
        """A loader is often made before the processes have met, as under Lightning. It then starts anew as a rank."""
        if sampling.process_group()[1] > 1 and self._choose_ranks() != self._ranks:
            epoch = self._place()["epoch"]
            self.close()
            self._open()
            self.set_epoch(epoch)

    def _open(self, ranks: tuple[int, int] | None = None) -> list[str]:
        """Gives the warnings about the data set as a whole."""
        self._ranks = ranks or self._choose_ranks()
        settings = [
            opening.setting("rank", self._ranks[0]),
            opening.setting("world_size", self._ranks[1]),
            *self._settings,
        ]
        self._handle = opening.Handle()
        weakref.finalize(self, self._handle.close)
        with parameter_sample(self._parameters) as first, parameter_sample(self._batch_parameters) as second:
            options = c.LoaderOptions(
                samples=None if self._samples is None else self._samples._handle,
                parameters=first.handle,
                batch_parameters=second.handle,
                worker_options=ctypes.pointer(runtime_options(*self._limits)),
                settings=(ctypes.c_char_p * (len(settings) + 1))(*settings),
                has_sampler=self._sampler is not None,
                weights=None if self._weights is None else self._weights.ctypes.data,
                weight_count=0 if self._weights is None else len(self._weights),
                **self._options,
            )
            try:
                c.loader_new(options, ctypes.byref(self._handle.pointer))
            except c.Error as error:
                raise (c.ArgumentError(*error.args) if error.status == "argument" else error) from None
        facts = _read_report(c.loader_dataset(self._handle.pointer), {"classes": {}})
        self.classes: dict[int, str] = facts["classes"]
        self.split: str | None = facts.get("split")
        self.dataset_length: int = facts["length"]
        self._mirror = tuple(facts.get("mirror", ()))
        self.indices: list[int] = []
        self.copies: list[int] = []
        self.skipped: list[str] = []
        self.geometry: Geometry | None = None
        self._order: tuple[int, list[int]] | None = None  # an epoch, and what the sampler gave for it
        self._sampler_epoch = 0  # as this loader last saw or set it
        self._length = c.loader_length(self._handle.pointer)  # for when it is closed
        self._is_midway = False  # whether a loop began an epoch and has not finished it
        self._loops = 0
        self._before_wait: dict[str, int] | None = None  # the state to report until the next batch is handed over
        return list(facts["warnings"])

    def close(self) -> None:
        """Ends the threads now, and not when the loader is collected. Batches stay valid."""
        self._handle.close()

    def __enter__(self) -> "Loader":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        """The batches of an epoch on this rank."""
        if self._handle.pointer:
            self._follow_ranks()
            with self._handle.turn() as handle:
                if c.loader_needs_order(handle) and isinstance(self._sampler, Sized) and not self._has_order():
                    return int(c.loader_length_for(handle, len(self._sampler), sampling.is_share(self._sampler)))
                self._give_order(handle)
                self._length = c.loader_length(handle)
        return int(self._length)

    @property
    def sampler(self) -> "_EpochSetter":
        """For trainers that call `loader.sampler.set_epoch`. Its other members are those of the given sampler."""
        return _EpochSetter(self)

    def _has_order(self) -> bool:
        return self._order is not None and self._order[0] == self._place()["epoch"]

    def _give_order(self, handle: ctypes.c_void_p) -> None:
        if not c.loader_needs_order(handle):
            return
        epoch, is_share = self._place()["epoch"], sampling.is_share(self._sampler)
        common_seed = self._options["seed"] if self._ranks[1] > 1 and not is_share else None
        order = self._order if self._has_order() else None
        order = order or (epoch, sampling.draw_order(self._sampler, epoch, common_seed))
        self._sampler_epoch = sampling.epoch_of(self._sampler)
        indices = np.array(order[1], np.int64)
        try:
            c.loader_set_order(handle, indices.ctypes.data, len(indices), is_share)
        except c.Error as error:
            raise c.ArgumentError(*error.args) from None
        self._order = order

    def _latest_geometry(self) -> Geometry:
        if self.geometry is None:
            raise ValueError("this is about the latest batch, and there is none")
        return self.geometry

    @property
    def pixel_mask(self) -> Any:
        """B x H x W: true where a picture of the latest batch has pixels, and false in its padding."""
        mask = self._latest_geometry().pixel_mask()
        return sys.modules["torch"].from_numpy(mask) if self._arrays == "torch" else mask

    def to_source(self, predictions: Any, box_format: str | None = None, normalized: bool = False) -> list[Any]:
        """Takes predictions for the latest batch to each sample's source. See `Geometry.to_source`."""
        return self._latest_geometry().to_source(predictions, box_format, normalized)

    def path(self, index: int) -> str:
        """The picture of a sample, counted from 0."""
        if not 0 <= index < self.dataset_length:
            raise IndexError(f"index must be from 0 to {self.dataset_length - 1}, got {index}")
        with self._handle.turn() as handle:
            return os.fsdecode(c.loader_path(handle, index))

    @property
    def epoch(self) -> int:
        """The epoch that is under way, or else the one that comes next."""
        return int(self._place()["epoch"])

    def set_epoch(self, epoch: int) -> None:
        """Goes to the epoch's start, unless `load_state_dict` has just gone to a place within it."""
        with self._handle.turn() as handle:
            c.loader_set_epoch(handle, check_count("epoch", epoch))
            self._sampler_epoch = sampling.epoch_of(self._sampler)
            self._is_midway, self._before_wait = False, None

    def state_dict(self) -> dict[str, Any]:
        """Where the loader stands: after the latest batch that it gave, whatever it has made ahead."""
        self._follow_ranks()
        return self._state()

    def _state(self) -> dict[str, Any]:
        place = self._place()
        # A sampler need not give the same again. One that gives a rank's share does, and no rank could store them all.
        if self._order and place["batch"] > 0 and not sampling.is_share(self._sampler):
            return place | {"order": list(self._order[1])}
        return place

    def _place(self) -> dict[str, Any]:
        state = c.LoaderState()
        with self._handle.turn() as handle:
            if self._before_wait:
                return dict(self._before_wait)
            c.loader_get_state(handle, state)
        return {name: getattr(state, name) for name in _STATE_FIELDS}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Has the next loop go on from there. One rank's state serves all ranks."""
        self._follow_ranks()
        self._go_to(state)

    def _go_to(self, state: Mapping[str, Any]) -> None:
        if missing := [name for name in _STATE_FIELDS if name not in state]:
            raise ValueError(f"this is not the state of a moondog.Loader: it lacks {', '.join(missing)}")
        fields = {
            name: check_count(name, state[name], bits=64 if name == "fingerprint" else 63) for name in _STATE_FIELDS
        }
        sampling.check_order(self._sampler, state.get("order", ()))
        with self._handle.turn() as handle:
            c.loader_set_state(handle, c.LoaderState(**fields))
            self._sampler_epoch = sampling.epoch_of(self._sampler)
            self._order = (fields["epoch"], list(state["order"])) if "order" in state else None
            self._is_midway, self._before_wait = False, None

    def __iter__(self) -> Iterator[Any]:
        """After a loop that was left early this starts the next epoch, so that its batches do not come again."""
        self._follow_ranks()
        with self._handle.turn():
            told = sampling.epoch_of(self._sampler)
            if told != self._sampler_epoch:  # the loop told the sampler, as for a DataLoader
                self.set_epoch(told)
            elif self._is_midway:
                self.set_epoch(self.epoch + 1)
            self._loops += 1
            loop = self._loops
        return _Epoch(self, loop)

    def _next(self, loop: int) -> Any:
        """A signal handler may run after C has given a batch and before the loop has it. Its state must not skip it."""
        self._before_wait = None
        self._before_wait = self._place()
        try:
            batch = self._wait(loop)
        except Exception:  # and not KeyboardInterrupt or SystemExit
            self._before_wait = None
            raise
        self._before_wait = None
        return batch

    def _wait(self, loop: int) -> Any:
        event = ctypes.c_int(c.TIMED_OUT)
        with Sample(c.sample_new(None)) as batch:
            while event.value == c.TIMED_OUT:
                with self._handle.turn() as handle:
                    if loop != self._loops:
                        raise RuntimeError("another loop over this loader has begun; make a Loader for each")
                    self._give_order(handle)
                    self._is_midway, self.indices, self.skipped = True, [], []
                    c.loader_next(handle, _PATIENCE, batch.handle, ctypes.byref(event))
                    if event.value == c.END_OF_EPOCH:
                        self._is_midway = False
                        return _END
                    if event.value == c.BATCH:
                        self._take_report(_read_report(c.loader_report(handle), {"geometry": {"lost": {}}}))
            for message in self.skipped:
                warnings.warn(f"skipped {message}", stacklevel=4)
            values = batch.read(self._convert)
        if type(values) is tuple:
            values = Batch(values)
            values.indices, values.geometry = self.indices, self._latest_geometry()
        return values

    def _take_report(self, report: dict[str, Any]) -> None:
        self.indices, self.copies = report["indices"].tolist(), report["copies"].tolist()
        self.skipped, lost = report["skipped"], {row - 1: why for row, why in report["geometry"].pop("lost").items()}
        self.geometry = Geometry(
            **report["geometry"], lost=lost, is_padded=b"collate=pad" in self._settings, mirror=self._mirror
        )

    def _convert(self, result: Result, _before: Any) -> Any:
        array = result.torch() if self._arrays == "torch" else result.numpy()
        return result.typed(array) if result.type == "Polygons" else remember(array, result, self.classes)

    def __getstate__(self) -> dict[str, Any]:
        kept = (
            "_arrays",
            "_parameters",
            "_batch_parameters",
            "_limits",
            "_options",
            "_settings",
            "_samples",
            *_SAMPLING,
        )
        return {"settings": {name: getattr(self, name) for name in kept}, "place": self._state(), "ranks": self._ranks}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of 0.1.0 has all its settings among the options.
        vars(self).update({"_settings": [], "_samples": None} | _SAMPLING | state["settings"])
        ranks = state.get("ranks") or (self._options["rank"], self._options["world_size"])
        if "ranks" not in state:
            self._given_ranks = ranks
        self._open(ranks)
        self._go_to(state["place"])


class _EpochSetter:
    """What `loader.sampler` is."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def set_epoch(self, epoch: int) -> None:
        self._loader.set_epoch(epoch)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._loader._sampler, name)


class _Epoch:
    """Not a generator, which an exception would end: after a batch has failed, the next can be asked for."""

    def __init__(self, loader: Loader, loop: int) -> None:
        self._loader: Loader | None = loader
        self._loop = loop

    def __iter__(self) -> "_Epoch":
        return self

    def __next__(self) -> Any:
        batch = _END if self._loader is None else self._loader._next(self._loop)
        if batch is _END:
            self._loader = None
            raise StopIteration
        return batch
