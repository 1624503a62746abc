"""Who decides an epoch's samples in Python: a sampler of the user's, and the ranks of torch.distributed."""

import contextlib
import operator
import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from moondog._tensors import is_instance, is_torch


def process_group() -> tuple[int, int]:
    """This process's rank, and the number of ranks."""
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return 0, 1


def choose_ranks(rank: int | None, world_size: int | None, trains: bool, sampler: Any) -> tuple[int, int]:
    """What is not given comes from the sampler, or else from torch.distributed."""
    own_rank, ranks = process_group()
    if is_share(sampler):
        return sampler.rank, sampler.num_replicas
    if rank is None and world_size is None and ranks > 1 and not trains:
        raise ValueError(
            f"this is one of {ranks} processes, and the loader does not shuffle, so say which samples it serves: "
            "world_size=1 for all of them, or world_size=torch.distributed.get_world_size() for this rank's share"
        )
    world_size = ranks if world_size is None else world_size
    if rank is None and 1 < ranks != world_size > 1:
        raise ValueError(f"world_size is {world_size}, and there are {ranks} processes, so give the rank too")
    return (own_rank if world_size == ranks else 0) if rank is None else rank, world_size


def is_share(sampler: Any) -> bool:
    """Whether it gives only one rank's samples, as DistributedSampler does."""
    return hasattr(sampler, "rank") and getattr(sampler, "num_replicas", 1) > 1


def is_for_training(sampler: Any) -> bool:
    """A fixed order may be that of a validation."""
    is_fixed = isinstance(sampler, Sequence | np.ndarray) or is_torch(sampler) or hasattr(sampler, "to_numpy")
    return not (sampler is None or is_fixed or is_instance(sampler, "torch.utils.data", "SequentialSampler"))


def epoch_of(sampler: Any) -> int:
    """The epoch that it was last told, as DistributedSampler keeps it."""
    epoch = getattr(sampler, "epoch", 0)
    return int(epoch) if hasattr(sampler, "set_epoch") and isinstance(epoch, int | np.integer) else 0


def check_order(sampler: Any, order: Iterable[int]) -> None:
    """Refuses the stored order of another fold, where the sampler tells which samples it has."""
    own = sampler.indices if is_instance(sampler, "torch.utils.data", "SubsetRandomSampler") else sampler
    if not is_for_training(own) and own is not None and (strangers := set(order) - set(map(int, own))):
        raise ValueError(f"the state is that of another sampler: this one does not have the sample {min(strangers)}")


def check_sampler(sampler: Any) -> None:
    if isinstance(sampler, Iterator):
        raise TypeError("sampler is an iterator, which would be empty after one epoch. Give a list or a torch sampler")
    if isinstance(sampler, str | bytes) or not isinstance(sampler, Iterable):
        raise TypeError(f"sampler must be a sequence of indices or a torch sampler, got {sampler!r}")


@contextlib.contextmanager
def _generators_seeded(seed: int) -> Iterator[None]:
    """Seeds the global generators that samplers draw from, and afterwards puts them back as they were."""
    torch = sys.modules.get("torch")
    states = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch:
        torch.default_generator.manual_seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        if torch:
            torch.set_rng_state(states[2])


def draw_order(sampler: Any, epoch: int, common_seed: int | None) -> list[int]:
    """The sampler's indices for an epoch. With `common_seed`, all ranks draw the same, so that they can share them."""
    if hasattr(sampler, "set_epoch"):
        sampler.set_epoch(epoch)
    with contextlib.nullcontext() if common_seed is None else _generators_seeded(hash((common_seed, epoch)) % 2**63):
        entries = sampler.tolist() if hasattr(sampler, "tolist") else list(sampler)
    try:
        if entries and isinstance(entries[0], bool):
            raise TypeError("got flags. np.flatnonzero gives their indices")
        return [operator.index(entry) for entry in entries]
    except TypeError as error:
        raise TypeError(f"sampler must give the index of one sample at a time: {error}") from None
