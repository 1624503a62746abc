"""Samplers, weights and repeats."""

import collections
import json
import pickle
import random

import numpy as np
import pytest
import torch
from torch.utils import data

import moondog

CROP = "T.Compose { T.RandomResizedCrop(8), T.RandomHorizontalFlip() }"


@pytest.fixture
def loader(recipe, classes):
    def make(dataset=classes, **options):
        return moondog.Loader(dataset, recipe(CROP), **{"batch_size": 4, "workers": 2} | options)

    return make


def rows(loader):
    """Each row's sample and pixels."""
    return [
        (i, image.numpy().tobytes()) for images, _ in loader for i, image in zip(loader.indices, images, strict=True)
    ]


def order(loader):
    return [index for index, _ in rows(loader)]


@pytest.mark.parametrize("kind", [list, tuple, np.array, torch.tensor, data.SequentialSampler])
def test_any_sequence_is_served_in_its_order_in_every_epoch(loader, kind):
    wanted = [0, 1, 2, 3, 4] if kind is data.SequentialSampler else [7, 0, 9, 3, 4]
    sampled = loader(sampler=kind(wanted))
    assert (len(sampled), order(sampled), len(sampled), order(sampled), sampled.epoch) == (2, wanted, 2, wanted, 2)


def test_a_sample_is_augmented_as_without_a_sampler_and_anew_when_it_comes_again(loader, recipe):
    plain, sampled = dict(rows(loader())), loader(sampler=[7, 2, 7, 7])
    served = rows(sampled)
    assert served[:2] == [(7, plain[7]), (2, plain[2])] and len(set(served)) == 4
    assert sampled.copies == [0, 0, 1, 2]


def test_a_sampler_is_asked_afresh_and_may_change_its_length(loader):
    curriculum = [1, 2]
    sampled = loader(sampler=curriculum, drop_last=False)
    assert order(sampled) == [1, 2]
    curriculum += [3, 4, 5]
    assert (len(sampled), order(sampled)) == (2, [1, 2, 3, 4, 5])
    curriculum.clear()
    assert (len(sampled), order(sampled), sampled.epoch) == (0, [], 3)
    assert order(loader(sampler=range(7), drop_last=True)) == [0, 1, 2, 3]


def test_a_torch_sampler_draws_as_it_does_in_a_data_loader(loader):
    sampler = data.WeightedRandomSampler([1.0] * 5 + [0.0] * 5, 12)
    torch.manual_seed(1)
    expected = [list(sampler), list(sampler)]
    torch.manual_seed(1)
    sampled = loader(sampler=sampler)
    assert [order(sampled), order(sampled)] == expected and expected[0] != expected[1]
    assert sampled.sampler.num_samples == 12


def test_a_state_keeps_the_order_that_a_sampler_would_not_give_again(loader):
    original = loader(sampler=data.RandomSampler(range(10)))
    order(original)
    next(iter(original))
    state, pickled = json.loads(json.dumps(original.state_dict())), pickle.dumps(original)
    resumed = loader(sampler=data.RandomSampler(range(10)), workers=1)
    resumed.load_state_dict(state)
    resumed.set_epoch(1)
    rest = rows(resumed)
    assert [index for index, _ in rest] == state["order"][4:] and rest == rows(pickle.loads(pickled))
    assert "order" not in resumed.state_dict() and resumed.epoch == 2
    with pytest.raises(moondog.Error, match="way of sampling"):
        loader().load_state_dict(state)


class Shuffled:
    def __iter__(self):
        return iter(random.sample(range(10), 10))


@pytest.mark.parametrize("sampler", [data.RandomSampler(range(10)), Shuffled()])
def test_ranks_share_one_order_however_their_generators_stand(loader, sampler):
    before = torch.get_rng_state(), random.getstate()
    ranks = [loader(sampler=sampler, rank=rank, world_size=3) for rank in range(3)]
    first, second = ([order(each) for each in ranks] for _ in range(2))
    assert [len(share) for share in first] == [3, 3, 3] and len(set().union(*first)) == 9 and first != second
    assert torch.equal(before[0], torch.get_rng_state()) and before[1] == random.getstate()


def test_a_distributed_sampler_is_not_shared_out_again_and_is_told_the_epoch(loader):
    served = []
    for rank in range(3):
        sampler, twin = (data.DistributedSampler(range(10), 3, rank) for _ in range(2))
        sampled = loader(sampler=sampler)
        sampled.sampler.set_epoch(5)
        twin.set_epoch(5)
        served += rows(sampled)
        assert [index for index, _ in served[-4:]] == list(twin)
    assert len(set(served)) == 12  # the two that it repeats are augmented anew


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sampler": [0, 10]}, "entry 2 .* past the last of the data set's 10"),
        ({"sampler": [-1]}, "before the first"),
        ({"sampler": [0.5]}, "index of one sample"),
        ({"sampler": np.ones(10, bool)}, "flatnonzero"),
        ({"sampler": data.BatchSampler(range(10), 2, False)}, "index of one sample"),
        ({"sampler": iter([1])}, "empty after one epoch"),
        ({"sampler": [1], "shuffle": True}, "leave out shuffle"),
        ({"weights": [1, 2]}, "2 weights for 10 samples"),
        ({"weights": [1] * 9 + [float("nan")]}, "that of sample 10"),
        ({"weights": [0] * 10}, "all 0"),
    ],
)
def test_mistakes_are_named(loader, options, words):
    with pytest.raises((TypeError, ValueError), match=words):
        order(loader(**options))


def test_weights_are_followed(loader):
    weighted = loader(weights=[0, 6, 3, 1] + [0] * 6, batch_size=10)
    counts = collections.Counter(index for _ in range(150) for index in order(weighted))
    assert set(counts) == {1, 2, 3}
    np.testing.assert_allclose([counts[index] / 1500 for index in (1, 2, 3)], [0.6, 0.3, 0.1], atol=0.04)


def test_balanced_classes_are_equally_likely(loader, classes):
    for path in sorted((classes / "dark").iterdir())[1:]:
        path.unlink()
    balanced = loader(balanced=True, batch_size=6)
    assert np.mean([labels.numpy() for _ in range(200) for _, labels in balanced]) == pytest.approx(0.5, abs=0.05)
    with pytest.raises(ValueError, match="has none"):
        loader(classes / "dark", balanced=True)


def test_repeats_go_to_different_ranks_and_are_augmented_anew(loader):
    shares = [rows(loader(repeats=3, rank=rank, world_size=3)) for rank in range(3)]
    assert len({tuple(index for index, _ in share) for share in shares}) == 1 and len(set().union(*shares)) == 9
    assert sorted(collections.Counter(order(loader(repeats=3))).values()) == [1, 3, 3, 3]


@pytest.mark.parametrize("options", [{"balanced": True}, {"repeats": 2}, {"weights": range(10), "repeats": 2}])
def test_they_repeat_on_any_workers_share_out_and_resume(loader, options):
    original = loader(**options)
    first, second = rows(original), rows(original)
    assert first != second and len(set(first)) == 10 and first == rows(loader(workers=1, **options))
    assert [rows(loader(rank=rank, world_size=2, **options)) for rank in range(2)] == [first[::2], first[1::2]]
    original.set_epoch(1)
    next(iter(original))
    resumed = loader(**options)
    resumed.load_state_dict(original.state_dict())
    assert rows(resumed) == second[4:]
    with pytest.raises(moondog.Error, match="way of sampling"):
        loader(shuffle=True).load_state_dict(original.state_dict())


@pytest.mark.parametrize("way", ["list", "sampler", "weights"])
def test_samples_that_are_left_out_are_neither_drawn_nor_substituted(classes, recipe, tmp_path, way):
    fold, paths = [1, 4, 7, 8], [*sorted(classes.glob("*/*"))[:8], tmp_path / "broken.png"]
    paths[8].write_bytes(b"no picture")
    dataset = moondog.Dataset(paths, targets=[{"boxes": [[1, 1, 9, 9]], "labels": [row]} for row in range(9)])
    options = {
        "list": {"sampler": fold},
        "sampler": {"sampler": data.SubsetRandomSampler(fold)},
        "weights": {"weights": np.isin(range(9), fold)},
    }[way]
    loader = moondog.Loader(dataset, recipe("T.Mosaic(16)"), batch_size=2, on_error="skip", **options)
    with pytest.warns(UserWarning, match="skipped"):
        seen = {label for _ in range(12) for _, target in loader for row in target["labels"] for label in row.tolist()}
    assert seen == {1, 4, 7}


def test_the_loader_follows_an_epoch_that_its_sampler_was_told(loader):
    sampler = data.DistributedSampler(range(10), 1, 0)
    sampled = loader(sampler=sampler)
    for epoch in 5, 6, 2:
        sampler.set_epoch(epoch)
        assert order(sampled) == list(sampler) and sampler.epoch == epoch
    assert order(sampled) == list(sampler) and sampler.epoch == 3


@pytest.mark.parametrize("kind", [list, data.SubsetRandomSampler])
def test_the_state_of_another_fold_is_refused(loader, kind):
    first = loader(sampler=kind([0, 1, 2, 3, 4]))
    next(iter(first))
    with pytest.raises(ValueError, match="another sampler: this one does not have the sample 0"):
        loader(sampler=kind([5, 6, 7, 8, 9])).load_state_dict(first.state_dict())


def test_a_recipe_that_draws_while_it_loads_gets_no_sample_that_is_left_out(classes, tmp_path):
    dataset = moondog.Dataset(sorted(classes.glob("*/*")), range(10))
    source = """
        local _, label = require("moondog").context().draw(1)
        return function(image) return label end
    """
    drawing = tmp_path / "drawing.lua"
    drawing.write_text(source)
    assert next(iter(moondog.Loader(dataset, drawing, weights=np.arange(10) == 7))).tolist() == [7]
    with pytest.raises(moondog.Error, match="has not yet told which samples are held out"):
        moondog.Loader(dataset, drawing, sampler=[7])
