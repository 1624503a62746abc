import gc
import inspect
import json
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import torch

import moondog

CROP = "T.Compose { T.RandomResizedCrop(8), T.RandomHorizontalFlip() }"
SAME = "function(...) return ... end"


@pytest.fixture
def loader(recipe, classes):
    def make(expression=CROP, dataset=classes, **options):
        return moondog.Loader(dataset, recipe(expression), **{"batch_size": 4, "workers": 2} | options)

    return make


def contents(batches):
    return [[value.tolist() for value in batch] for batch in batches]


def order(loader):
    return [index for _ in loader for index in loader.indices]


def worker_threads(before, count):
    """Whether there are `count` more threads than `before`. One that was joined lingers there for a moment."""
    deadline = time.monotonic() + 10
    while len(set(os.listdir("/proc/self/task")) - before) != count and time.monotonic() < deadline:
        time.sleep(0.001)
    return time.monotonic() < deadline


def test_batches_hold_the_files_in_order(loader):
    batches = loader(SAME)
    assert (len(batches), batches.dataset_length, batches.classes) == (3, 10, {0: "dark", 1: "light"})
    images, labels = zip(*batches, strict=True)
    assert [(type(each), each.shape) for each in images] == [(torch.Tensor, (n, 3, 12, 20)) for n in (4, 4, 2)]
    assert labels[0].dtype == torch.int64 and torch.cat(labels).tolist() == [0] * 5 + [1] * 5
    for index, image in enumerate(torch.cat(images)):
        assert np.array_equal(image.permute(1, 2, 0), PIL.Image.open(batches.path(index)))
    assert len(loader(drop_last=True)) == len(list(loader(drop_last=True))) == 2


def test_a_ready_recipe_takes_parameters_and_a_lone_value_comes_bare(classes):
    (images,) = moondog.Loader(classes / "dark", "classify", batch_size=5, parameters={"size": 6}, arrays="numpy")
    assert (type(images), images.shape, images.dtype) == (np.ndarray, (5, 3, 6, 6), np.float32)


def test_only_the_seed_and_the_epoch_decide_the_batches(loader):
    first = loader(shuffle=True, workers=1)
    epochs = [contents(first), contents(first)]
    assert epochs[0] != epochs[1] and first.epoch == 2
    second = loader(shuffle=True, workers=3, prefetch=5, cache=2**20)
    second.set_epoch(1)
    assert contents(second) == epochs[1]
    second.set_epoch(0)
    assert contents(second) == epochs[0] != contents(loader(shuffle=True, seed=1))


def test_the_options_are_those_of_lua_with_the_same_defaults():
    annotations = (Path(__file__).parents[2] / "lua/annotations/moondog.lua").read_text()  # made from the declarations
    block = annotations.partition("function md.loader(")[0].rpartition("\n\n")[2]
    declared = re.findall(r'^---@param (\w+).*?(?: \(default "?(\w+)"?\))?$', block, re.MULTILINE)
    lua = {name: default or "nil" for name, default in declared if not name.endswith("_source")}  # Python has Recipe
    parameters = inspect.signature(moondog.Loader).parameters
    unset = (None, inspect.Parameter.empty)
    python = {name: "nil" if each.default in unset else str(each.default).lower() for name, each in parameters.items()}
    assert python == lua | {"arrays": "nil", "rank": "nil", "world_size": "nil"}  # torch.distributed may tell those
    assert [name for name in parameters if f"    {name}: " not in (moondog.Loader.__doc__ or "")] == []


def test_the_header_and_its_mirror_have_a_field_for_each_option():
    header = (Path(__file__).parents[2] / "bindings/host/moondog.h").read_text()
    body = re.sub(r"//.*", "", header.partition("struct mdog_loader_options {")[2].partition("\n}")[0])
    fields = re.findall(r"(\w+);", body)
    assert fields == ["struct_size", *(name for name, _ in moondog._library.LoaderOptions._fields_)]
    spelling = {
        "cache": "cache_bytes",
        "collate": "collation",
        "on_error": "skip_bad_samples",
        "sampler": "has_sampler",
    }
    options = {spelling.get(name, name) for name in inspect.signature(moondog.Loader).parameters} - {"arrays"}
    only_in_c = {"struct_size", "recipe_source", "batch_recipe_source", "worker_options", "settings", "weight_count"}
    only_in_c.add("samples")  # Python's `dataset` is that too
    assert set(fields) == options | only_in_c


def test_options_are_parsed_and_refused_as_in_lua(loader):
    assert contents(loader(workers=0, cache="8G", batch_size=torch.tensor(4))) == contents(loader(batch_size=4))
    with pytest.raises(ValueError, match='workers must be an integer from 0 to 1024, got "4294967296"'):
        loader(workers=2**32)
    with pytest.raises(moondog.Error, match="cache must be a size such as"):
        loader(cache="much")


def test_ranks_that_do_not_shuffle_serve_each_sample_once(loader):
    ranks = [loader(batch_size=2, rank=rank, world_size=4) for rank in range(4)]
    assert [len(each) for each in ranks] == [2, 2, 1, 1]
    assert [order(each) for each in ranks] == [[0, 4, 8], [1, 5, 9], [2, 6], [3, 7]]
    idle = loader(rank=10, world_size=11)
    assert (len(idle), list(idle), list(pickle.loads(pickle.dumps(idle))), idle.epoch) == (0, [], [], 1)


def test_a_loader_serves_one_split_unless_it_is_asked_for_all(loader, classes, tmp_path):
    whole = tmp_path / "whole"
    shutil.copytree(classes, whole / "train")
    shutil.copytree(classes / "dark", whole / "test" / "dark")
    for split, name, folders in (None, "train", ["train"] * 10), ("test", "test", ["test"] * 5):
        one = loader(dataset=whole, split=split, shuffle=True)
        assert (one.split, one.dataset_length) == (name, len(folders))
        assert [one.path(index).split("/")[-3] for index in order(one)] == folders
    assert len(order(loader(dataset=whole, split="all"))) == 15 and loader().split is None
    with pytest.raises(moondog.Error, match="it has test, train"):
        loader(dataset=whole, split="val")


def test_ranks_have_disjoint_shares_of_equal_length(loader):
    shares = [order(loader(shuffle=True, rank=rank, world_size=3)) for rank in range(3)]
    assert [len(share) for share in shares] == [3, 3, 3] and len(set().union(*shares)) == 9


def test_a_state_resumes_within_an_epoch(loader):
    original = loader(shuffle=True)
    original.set_epoch(3)
    loop = iter(original)
    next(loop)
    state, pickled = json.loads(json.dumps(original.state_dict())), pickle.dumps(original)
    expected = [contents(loop), contents(original)]

    resumed = loader(shuffle=True)
    resumed.load_state_dict(state)
    resumed.set_epoch(resumed.epoch)
    for each in (resumed, pickle.loads(pickled)):
        assert [contents(each), contents(each)] == expected and len(expected[0]) == 2

    with pytest.raises(moondog.Error, match="another data set, seed"):
        loader(shuffle=True, seed=1).load_state_dict(state)
    with pytest.raises(moondog.Error, match="version"):
        resumed.load_state_dict(state | {"version": state["version"] + 1})
    with pytest.raises(ValueError, match="lacks version, batch"):
        resumed.load_state_dict({"epoch": 1})


def test_a_loop_after_one_that_was_left_is_the_whole_next_epoch(loader):
    straight, left = loader(shuffle=True), loader(shuffle=True)
    epochs = [contents(straight) for _ in range(3)]
    iter(left)
    stale = iter(left)
    assert contents([next(stale)]) == epochs[0][:1]
    loop = iter(left)
    assert contents(next(loop) for _ in range(len(left))) == epochs[1]
    assert contents(left) == epochs[2]
    with pytest.raises(RuntimeError, match="another loop"):
        next(stale)


def test_per_object_fields_are_listed_or_padded(loader, shapes):
    counts = [3, 2, 3, 2, 3, 2, 3, 0]
    ((images, listed),) = loader(SAME, shapes, batch_size=8)
    assert images.shape == (8, 3, 240, 320)
    assert [boxes.shape for boxes in listed["boxes"]] == [(count, 4) for count in counts]
    assert [len(polygons.data) for polygons in listed["polygons"]] == counts

    ((_, padded),) = loader(SAME, shapes, batch_size=8, collate="pad")
    assert padded["counts"].tolist() == counts and padded["boxes"].shape == (8, 3, 4)
    assert padded["labels"][1].tolist() == [*listed["labels"][1].tolist(), -1]

    ((pictures, targets),) = loader(SAME, shapes, batch_size=8, collate="list")
    assert torch.equal(torch.stack(pictures), images)
    assert [target["boxes"].tolist() for target in targets] == [boxes.tolist() for boxes in listed["boxes"]]


def test_a_batch_recipe_mixes_whole_batches(loader, tmp_path):
    path = tmp_path / "mix.lua"
    path.write_text("local md = require 'moondog' return md.transforms.MixUp(md.parameters { num_classes = 9 })")
    floats = "T.ToDtype('float32', { scale = true })"
    ((plain, _),) = loader(floats, batch_size=10)
    ((mixed, labels),) = loader(floats, batch_size=10, batch_recipe=path, batch_parameters={"num_classes": 2})
    own_share = labels[0, 0]
    assert labels.shape == (10, 2) and 0 < own_share < 1
    torch.testing.assert_close(mixed, own_share * plain + (1 - own_share) * plain.roll(1, 0))


def test_fast_decoding_changes_pixels_a_little(loader, shapes):
    exact, fast = (next(iter(loader("T.Resize { 24, 32 }", shapes, fast=fast)))[0].float() for fast in (False, True))
    assert 0 < (exact - fast).abs().mean() < 2


@pytest.mark.skipif("MOONDOG_LIBRARY" in os.environ, reason="build: only a wheel's library has these formats")
@pytest.mark.parametrize("suffix", ["bmp", "webp", "tiff"])
def test_it_reads_what_the_program_does(loader, pixels, tmp_path, suffix):
    PIL.Image.fromarray(pixels).save(tmp_path / f"a.{suffix}", lossless=True)
    (images,) = loader(SAME, tmp_path / f"a.{suffix}")
    assert np.array_equal(images[0].permute(1, 2, 0), pixels)


def test_a_bad_sample_fails_its_batch_or_is_skipped(loader, classes):
    (classes / "light/5.png").write_bytes((classes / "light/5.png").read_bytes()[:60])
    loop = iter(loader())
    next(loop)
    with pytest.raises(moondog.Error, match=r"5\.png") as caught:
        next(loop)
    assert caught.value.status == "format" and len(next(loop)[0]) == 2

    with pytest.warns(UserWarning, match=r"skipped .*5\.png"):
        indices = order(loader(on_error="skip"))
    assert len(indices) == 10 and set(indices) == set(range(10)) - {5}


def test_a_sandboxed_recipe_gets_its_samples_and_no_other_file(loader, recipe, classes):
    assert contents(moondog.Loader(classes, recipe(CROP, sandbox=True), batch_size=4)) == contents(loader())
    with pytest.raises(moondog.Error, match=r"read_image: .* not available in the sandbox"):
        list(moondog.Loader(classes, recipe("function() return md.read_image(md.context().path) end", sandbox=True)))


def test_errors(loader, recipe, classes):
    with pytest.raises(moondog.Error, match=r"0\.png(.|\n)*: no\nstack traceback"):
        list(loader("function() error('no') end"))
    with pytest.raises(moondog.Error, match="time limit"):
        list(moondog.Loader(classes, recipe("function() while true do end end", time_limit=0.05)))
    with pytest.raises(moondog.Error, match="missing"):
        loader(dataset=classes / "missing")
    with pytest.raises(moondog.Error, match="rank must be from 0 to 1"):
        loader(rank=2, world_size=2)
    with pytest.raises(TypeError, match="a recipe is a Lua file"):
        moondog.Loader(classes, abs)
    with pytest.raises(IndexError):
        loader().path(10)
    for name, value in (("batch_size", 0), ("workers", -1), ("cache", -1), ("collate", "x"), ("on_error", "x")):
        with pytest.raises(ValueError, match=name):
            loader(**{name: value})


@pytest.mark.parametrize("arrays", ["torch", "numpy"])
def test_batches_stay_valid_while_they_are_held(loader, arrays):
    expected = [batch for each in [loader()] * 4 for batch in contents(each)]
    with loader(arrays=arrays) as batches:
        held = [batch for _ in range(4) for batch in batches]
    with pytest.raises(ValueError, match="closed"):
        iter(batches)
    del batches
    gc.collect()
    assert contents(held) == expected


def test_a_batch_is_the_memory_that_the_workers_wrote(loader, monkeypatch):
    written, convert = [], moondog.Loader._convert

    def note(self, result, before):
        written.append(result.tensor.data)
        return convert(self, result, before)

    monkeypatch.setattr(moondog.Loader, "_convert", note)
    assert [value.data_ptr() for value in next(iter(loader()))] == written


def test_prefetch_is_bounded_and_needs_no_gil(loader, tmp_path):
    log = tmp_path / "log"
    batches = loader(f"function(...) io.open('{log}', 'a'):write('.'):close() return ... end", batch_size=2, prefetch=3)
    next(iter(batches))
    earlier, deadline = sys.getswitchinterval(), time.monotonic() + 0.3
    sys.setswitchinterval(60)
    while time.monotonic() < deadline:  # holds the GIL
        pass
    sys.setswitchinterval(earlier)
    assert log.stat().st_size == 2 * (1 + 3)


def test_leaving_early_ends_the_threads_even_while_they_print(loader, capsys):
    before = set(os.listdir("/proc/self/task"))
    for _ in loader("function(...) print('busy') return ... end", workers=3, arrays="numpy"):
        assert worker_threads(before, 3)
        break
    assert worker_threads(before, 0) and "busy" in capsys.readouterr().out


def test_another_thread_can_close_it_during_a_wait(loader):
    stuck = loader("function() while true do end end")
    threading.Timer(0.1, stuck.close).start()
    with pytest.raises(ValueError, match="closed"):
        next(iter(stuck))


def test_ctrl_c_ends_a_program_whose_recipe_never_returns(classes):
    code = """import moondog, sys
recipe = moondog.Recipe(source="return function() print('stuck') while true do end end")
list(moondog.Loader(sys.argv[1], recipe, workers=1, arrays="numpy"))"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-u", "-c", code, classes]
    with subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes) as program:
        try:
            assert program.stdout.readline() == "stuck\n"
            program.send_signal(signal.SIGINT)
            assert program.communicate(timeout=30)[1].endswith("\nKeyboardInterrupt\n")
        finally:
            program.kill()
    assert program.returncode == -signal.SIGINT


def test_a_checkpoint_at_a_signal_does_not_pass_the_batch_in_hand(loader, monkeypatch):
    batches, saved = loader(), []
    take = moondog._library.loader_next

    def take_and_be_signalled(*arguments):
        take(*arguments)
        if arguments[-1]._obj.value == moondog._library.BATCH:
            saved.append(batches.state_dict())
            raise KeyboardInterrupt

    loop = iter(batches)
    next(loop)
    monkeypatch.setattr(moondog._library, "loader_next", take_and_be_signalled)
    with pytest.raises(KeyboardInterrupt):
        next(loop)
    assert [state["batch"] for state in (*saved, batches.state_dict())] == [1, 1]


def run_program(code, *arguments):
    # glibc then fills freed memory, so that its use shows.
    settings = os.environ | {"MALLOC_PERTURB_": "255"}
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, env=settings, timeout=60)
    assert done.returncode == 0, done.stderr


def test_a_program_may_end_while_a_daemon_thread_waits(classes):
    code = """import os, sys, threading, moondog
from moondog import _library as c
is_waiting, take, free = threading.Event(), c.loader_next, c.loader_free
def watched_take(*arguments):
    is_waiting.set()
    take(*arguments)
    is_waiting.clear()
c.loader_next, c.loader_free = watched_take, lambda loader: os._exit(1) if is_waiting.is_set() else free(loader)
stuck = moondog.Loader(sys.argv[1], moondog.Recipe(source="return function() while true do end end"), arrays="numpy")
threading.Thread(target=list, args=(stuck,), daemon=True).start()
is_waiting.wait()"""
    run_program(code, classes)


def test_it_may_be_collected_on_its_own_worker(classes):
    code = """import gc, os, sys, threading, time, moondog
gc.disable()
dropped, threads = threading.Event(), len(os.listdir("/proc/self/task"))
class Collecting:
    def write(self, _):
        dropped.wait()
        gc.collect()
sys.stdout = Collecting()
source = "local n = 0 return function(...) n = n + 1 if n == 2 then print() end return ... end"
loader = moondog.Loader(sys.argv[1], moondog.Recipe(source=source), workers=1, arrays="numpy")
loader.cycle = loader
next(iter(loader))
del loader
dropped.set()
while len(os.listdir("/proc/self/task")) > threads:
    time.sleep(0.01)
sys.stdout = sys.__stdout__"""
    run_program(code, classes)


def test_a_fork_during_another_threads_wait_is_refused(classes):
    code = """import os, signal, sys, threading, time, moondog
stuck = moondog.Loader(sys.argv[1], moondog.Recipe(source="return function() while true do end end"), arrays="numpy")
threading.Thread(target=list, args=(stuck,), daemon=True).start()
time.sleep(0.1)
if os.fork() == 0:
    signal.alarm(30)
    try:
        stuck.set_epoch(1)
    except moondog.Error:
        os._exit(0)
    os._exit(1)
os._exit(os.wait()[1] != 0)"""
    run_program(code, classes)


def test_a_forked_copy_is_refused_and_the_original_goes_on(loader):
    batches = loader(arrays="numpy")
    with pytest.raises(moondog.Error, match="do not survive a fork"):
        forked = {"num_workers": 1, "multiprocessing_context": "fork"}
        list(torch.utils.data.DataLoader([0], collate_fn=lambda _: list(batches), **forked))
    assert order(batches) == list(range(10))


def test_a_gpu_batch_waits_on_the_stream_of_its_consumer(checkout, classes):
    """The stand-in for CUDA does no work until something waits for it, and its memory is the CPU's."""
    stand_in = checkout / "build/tests/libcuda_stand_in.so"
    if not stand_in.exists():
        pytest.skip("library: the stand-in for CUDA, which scripts/test builds")
    code = """import ctypes, sys, types, moondog
pointer_of = ctypes.pythonapi.PyCapsule_GetPointer
pointer_of.restype, pointer_of.argtypes = ctypes.POINTER(ctypes.c_void_p), (ctypes.py_object, ctypes.c_char_p)
def consume(tensor):
    assert tensor.__dlpack_device__() == (2, 0)
    pointer = pointer_of(tensor.__dlpack__(stream=7), b"dltensor")[0]
    return memoryview(ctypes.string_at(pointer, 5 * 3 * 8 * 8 * 4))
sys.modules["torch.utils.dlpack"] = types.SimpleNamespace(from_dlpack=consume)
options = {"batch_size": 5, "parameters": {"size": 8}}
(on_gpu,) = moondog.Loader(sys.argv[1], "classify", device="cuda:0", arrays="torch", **options)
(on_cpu,) = moondog.Loader(sys.argv[1], "classify", arrays="numpy", **options)
assert on_gpu == on_cpu.tobytes()"""
    environment = os.environ | {"MOONDOG_CUDA_LIBRARY": str(stand_in)}
    subprocess.run([sys.executable, "-c", code, classes / "dark"], env=environment, check=True)
