"""The loader under the real Lightning and Accelerate."""

import json
import os
import subprocess
import sys

import pytest
import trainers
from torch.utils import data

import moondog

lightning = pytest.importorskip("lightning", reason="library: Lightning")
pytestmark = pytest.mark.filterwarnings("ignore:::lightning")


@pytest.mark.parametrize("sampled", [False, True])
@pytest.mark.parametrize("moment", ["epoch", "step"])
def test_lightning_resumes_where_its_checkpoint_stands(classes, tmp_path, moment, sampled):
    def fit(checkpoint=None):
        options = {"sampler": data.DistributedSampler(range(10), 1, 0)} if sampled else {"shuffle": True}
        loader = moondog.Loader(classes, "classify", batch_size=3, parameters={"size": 8}, **options)
        when = {"every_n_epochs": 1} if moment == "epoch" else {"every_n_train_steps": 6}
        folder = tmp_path / ("again" if checkpoint else "first")
        saver, seen = lightning.pytorch.callbacks.ModelCheckpoint(folder, "{step}", save_top_k=-1, **when), []
        trainer = trainers.lightning_trainer(max_epochs=4, callbacks=[saver])
        trainer.fit(trainers.lightning_module(seen), loader, ckpt_path=checkpoint)
        return seen

    whole, steps = fit(), 8 if moment == "epoch" else 6
    assert [epoch for epoch, *_ in whole] == sorted(list(range(4)) * 4) and whole[0][1] != whole[4][1]
    assert fit(tmp_path / f"first/step={steps}.ckpt") == whole[steps:]


@pytest.mark.parametrize("stage", ["fit", "validate", "test", "predict"])
def test_lightning_goes_through_a_held_out_loader(classes, stage):
    loaders = [moondog.Loader(classes, "classify", batch_size=4, shuffle=True)] if stage == "fit" else []
    trainer, seen = trainers.lightning_trainer(max_epochs=1, enable_checkpointing=False), []
    getattr(trainer, stage)(
        trainers.lightning_module(seen), *loaders, moondog.Loader(classes, "evaluate", batch_size=4)
    )
    assert seen[-3:] == [["held out", indices] for indices in ([0, 1, 2, 3], [4, 5, 6, 7], [8, 9])]


@pytest.mark.parametrize("framework", ["lightning", "accelerate"])
def test_ranks_get_their_own_shares_without_being_told(classes, tmp_path, framework):
    pytest.importorskip(framework, reason=f"library: {framework}")
    meeting = ["--rdzv-backend=c10d", "--rdzv-conf=store_type=file", f"--rdzv-endpoint={tmp_path}/agent"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--local-addr=127.0.0.1", *meeting]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    command = [*torchrun, trainers.__file__, framework, classes, tmp_path / "ranks"]
    report = json.loads(subprocess.check_output(command, env=environment, cwd=tmp_path, timeout=300).splitlines()[-1])
    epochs = [[i for rank in report["seen"] for step in rank if step[0] == epoch for i in step[1]] for epoch in (0, 1)]
    assert sorted(epochs[0]) == sorted(epochs[1]) == list(range(10)) and epochs[0] != epochs[1]
    assert "does not shuffle, so say which samples" in report["refusal"] and report["lengths"] == [10, 5]
