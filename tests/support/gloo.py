"""Runs functions on real gloo processes, which talk over the loopback address."""

import multiprocessing
import os
import sys
import warnings
from datetime import timedelta
from functools import cache
from pathlib import Path

import torch
import torch.distributed as dist

from .tracing import Traced, agree, functions_in, summarised

SECONDS = 60


def differences(files, count, folder, lengths=(1, 3)):
    """Where a model, or the simulated group, gives another value or gradient than gloo does."""
    jobs, ours, found = [], [], []
    for file in files:
        for name, function in functions_in(file).items():
            value, gradient = (Traced(function, each, count) for each in (False, True))
            found += [(name, gap) for gap in value.gaps + gradient.gaps]
            for first, second in zip(value.runs(lengths), gradient.runs(lengths)):
                jobs.append((str(file), name, value.tensors(first[0][2])))
                ours.append((first[1:], second[1:]))
    for job, mine, theirs in zip(jobs, ours, _results(jobs, count, folder), strict=True):
        pairs = ((got, real) for both, real in zip(mine, theirs) for got in both)
        found += [(job, got, real) for got, real in pairs if not agree(got, real)]
    return found


def _results(jobs, count, folder):
    """For each job, the summary on each rank, and its gradient for the first argument."""
    torch.save(jobs, folder / "jobs")
    context = multiprocessing.get_context("spawn")
    workers = [context.Process(target=_rank, args=(k, count, folder)) for k in range(count)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(4 * SECONDS)
        worker.kill()
    ranks = [torch.load(folder / str(rank)) for rank in range(count)]
    return [[torch.stack(part).flatten().tolist() for part in zip(*job)] for job in zip(*ranks)]


def _rank(rank, count, folder):
    warnings.simplefilter("ignore")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    store = dist.FileStore(str(folder / "store"), count)
    dist.init_process_group("gloo", None, timedelta(seconds=SECONDS), count, rank, store)
    load, found = cache(functions_in), []
    for file, name, args in torch.load(folder / "jobs"):
        source, *others = (arg[rank].clone() for arg in args)
        value = summarised(load(Path(file))[name])(source.requires_grad_().clone(), *others)
        slopes = torch.autograd.grad(value, source) if value.requires_grad else [source * 0]
        found.append([value.detach().clone(), slopes[0].detach().clone()])
    torch.save(found, folder / str(rank))
    dist.destroy_process_group()
