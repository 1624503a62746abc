"""For torchrun: prints the samples that each rank sees in each epoch, as JSON."""

import json
import os
import sys

from torch import distributed

import moondog

dataset, meeting_place = sys.argv[1:]
distributed.init_process_group("gloo", f"file://{meeting_place}", rank=int(os.environ["RANK"]), world_size=2)
rank = distributed.get_rank()
loader = moondog.Loader(dataset, "classify", batch_size=2, shuffle=True, rank=rank, world_size=2)
epochs = [[None, None], [None, None]]
for epoch, shares in enumerate(epochs):
    loader.set_epoch(epoch)
    seen = []
    for _ in loader:
        distributed.barrier()  # as a step of training is, which a rank with fewer batches would hang
        seen += loader.indices
    distributed.all_gather_object(shares, seen)
if rank == 0:
    print(json.dumps(epochs))
distributed.destroy_process_group()
