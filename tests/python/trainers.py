"""For torchrun: trains under Lightning or Accelerate, and prints what each rank saw in each epoch, as JSON."""

import json
import os
import sys

import torch
from torch import distributed

import moondog


def lightning_module(seen):
    import lightning

    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(3, 2)

        def training_step(self, batch):
            images, labels = batch
            seen.append([self.current_epoch, batch.indices, images.sum().item()])
            return torch.nn.functional.cross_entropy(self.layer(images.mean((2, 3))), labels)

        def predict_step(self, batch):
            seen.append(["held out", batch.indices])

        validation_step = test_step = predict_step

        def configure_optimizers(self):
            return torch.optim.SGD(self.parameters(), 0.1)

    return Module()


def lightning_trainer(**options):
    import lightning

    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    return lightning.Trainer(accelerator="cpu", **quiet | options)


def main(framework, dataset, meeting_place):
    # Both loaders are made before the processes have met.
    loader = moondog.Loader(dataset, "classify", batch_size=2, shuffle=True, parameters={"size": 8})
    validation, seen = moondog.Loader(dataset, "evaluate"), []
    distributed.init_process_group("gloo", f"file://{meeting_place}", rank=int(os.environ["RANK"]), world_size=2)
    if framework == "lightning":
        trainer = lightning_trainer(max_epochs=2, devices=2, strategy="ddp", enable_checkpointing=False)
        trainer.fit(lightning_module(seen), loader)
    else:
        import accelerate

        accelerator, model = accelerate.Accelerator(cpu=True), torch.nn.Linear(3, 2)
        model, loader = accelerator.prepare(model, loader)
        for epoch in range(2):
            for batch in loader:
                images, labels = accelerate.utils.send_to_device(batch, accelerator.device)
                accelerator.backward(torch.nn.functional.cross_entropy(model(images.mean((2, 3))), labels))
                seen.append([epoch, batch.indices])
    try:
        refusal = len(validation)
    except ValueError as error:
        refusal = str(error)
    lengths = [len(moondog.Loader(dataset, "evaluate", world_size=ranks)) for ranks in (1, 2)]
    everyone = [None, None]
    distributed.all_gather_object(everyone, seen)
    if distributed.get_rank() == 0:
        print(json.dumps({"seen": everyone, "refusal": refusal, "lengths": lengths}))
    distributed.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
