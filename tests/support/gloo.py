"""Runs functions on real gloo processes, which talk over the loopback address."""

import importlib.util
import multiprocessing
import os
from datetime import timedelta

import torch
import torch.distributed as dist

from .tracing import summarised

SECONDS = 60


def load(file):
    spec = importlib.util.spec_from_file_location(file.stem, file)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def results(file, jobs, count, folder):
    """A job is a function's name, and its arguments with an axis for the ranks. Its result is
    the summary of each rank, and the gradient of that for the first argument."""
    torch.save(jobs, folder / "jobs")
    context = multiprocessing.get_context("spawn")
    workers = [context.Process(target=_rank, args=(file, k, count, folder)) for k in range(count)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(4 * SECONDS)
        worker.kill()
    ranks = [torch.load(folder / str(rank)) for rank in range(count)]
    return [[torch.stack(part).flatten().tolist() for part in zip(*job)] for job in zip(*ranks)]


def _rank(file, rank, count, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo" if os.path.exists("/sys/class/net/lo") else "lo0"
    store = dist.FileStore(str(folder / "store"), count)
    dist.init_process_group("gloo", None, timedelta(seconds=SECONDS), count, rank, store)
    module, found = load(file), []
    for name, args in torch.load(folder / "jobs"):
        source, *others = (arg[rank].clone() for arg in args)
        value = summarised(getattr(module, name))(source.requires_grad_().clone(), *others)
        slopes = torch.autograd.grad(value, source) if value.requires_grad else [source * 0]
        found.append([value.detach().clone(), slopes[0].detach().clone()])
    torch.save(found, folder / str(rank))
    dist.destroy_process_group()
