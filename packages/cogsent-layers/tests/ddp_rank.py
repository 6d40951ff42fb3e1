"""One of two data-parallel processes. Prints the name of each variant that passes."""

import copy
import sys
from datetime import timedelta

import torch
import torch.distributed as dist
from cogsent_layers import anneal
from torch.nn.parallel import DistributedDataParallel

from conftest import VARIANTS, random_inputs


def backward(model, batches):
    model.zero_grad()
    sum(model(*batch)[:, 0].sum() for batch in batches).backward()
    return [parameter.grad for parameter in model.parameters()]


store, rank = dist.FileStore(sys.argv[1], 2), int(sys.argv[2])
dist.init_process_group("gloo", store=store, rank=rank, world_size=2, timeout=timedelta(minutes=9))
torch.manual_seed(0)

for name, build in VARIANTS.items():
    alone = build()
    model = DistributedDataParallel(copy.deepcopy(alone))
    # DDP raises at the next step if a step leaves a parameter out.
    for epoch in range(3):
        anneal(alone, epoch)
        anneal(model, epoch)
        first, second, mask = batch = random_inputs(alone)
        # Each rank runs twice before its backward pass, and one of them sees only masked rows.
        shares = [[batch, (first, second)], [(first, second, torch.zeros_like(mask))] * 2]
        expected = [gradient / 2 for gradient in backward(alone, shares[0] + shares[1])]
        torch.testing.assert_close(backward(model, shares[rank]), expected)
    print(name)

dist.destroy_process_group()
