"""Each collective, on x of n by d entries and r of n on each rank."""

import functools

import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
import torch.distributed.nn.functional as with_gradient


def _weight():
    return dist.get_rank() + 2


def _others(x):
    return [torch.empty_like(x) for _ in range(dist.get_world_size())]


def all_reduce(x):
    y = x * x
    dist.all_reduce(y)
    return y * x


def all_reduce_of_what_backward_needs(x):
    y = x.exp()
    dist.all_reduce(y)
    return y


def other_reductions(r):
    parts = [r * 1 for _ in range(3)]
    for part, how in zip(parts, (dist.ReduceOp.MAX, dist.ReduceOp.MIN, dist.ReduceOp.PRODUCT)):
        dist.all_reduce(part, how)
    return parts[0] * 3 + parts[1] * r + parts[2]


def counts(r):
    count = (r > 0).sum()
    dist.all_reduce(count)
    return r * count


def all_gather(x):
    parts = _others(x)
    dist.all_gather(parts, x)
    parts[dist.get_rank()] = x
    return torch.cat(parts).square()


def all_gather_into_tensor(x):
    whole = x.new_empty(dist.get_world_size() * len(x), x.shape[1])
    dist.all_gather_into_tensor(whole, x.detach())
    return x @ whole.T


def reduce(r):
    y = r * 1
    dist.reduce(y, 1)
    return y * r if dist.get_rank() == 1 else r


def broadcast(x):
    y = x * _weight()
    dist.broadcast(y, 1)
    return y * x


def reduce_scatter(r):
    part = torch.empty_like(r)
    dist.reduce_scatter(part, [r.detach() * k for k in range(1, dist.get_world_size() + 1)])
    return part * r


def reduce_scatter_tensor(x):
    part = torch.empty_like(x)
    dist.reduce_scatter_tensor(
        part, torch.cat([x + k for k in range(dist.get_world_size())]).detach()
    )
    return part * x


def all_to_all_single(r):
    given = torch.cat([r * k for k in range(1, dist.get_world_size() + 1)]).detach()
    got = torch.empty_like(given)
    dist.all_to_all_single(got, given)
    return got * r.sum()


def gather_and_scatter(r):
    parts, own = _others(r) if dist.get_rank() == 0 else None, torch.empty_like(r)
    dist.gather(r.detach(), parts)
    dist.scatter(own, parts and parts[::-1])
    dist.barrier()
    return own * r


def later(r):
    y = r * r
    work = dist.all_reduce(y, async_op=True)
    z = r.exp()
    work.wait()
    return y * z


def ring(r):
    rank, count, got = dist.get_rank(), dist.get_world_size(), torch.empty_like(r)
    sending = dist.P2POp(dist.isend, r.detach(), (rank + 1) % count)
    for work in dist.batch_isend_irecv([sending, dist.P2POp(dist.irecv, got, (rank - 1) % count)]):
        work.wait()
    return got * r


def in_a_smaller_group(r):
    y, pair = r * r, dist.new_group([0, 1])
    if dist.get_rank() < 2:
        dist.all_reduce(y, group=pair)
    return y


def all_reduce_with_gradient(x):
    return with_gradient.all_reduce(x * x) * x * _weight()


def all_gather_with_gradient(x):
    return torch.cat(with_gradient.all_gather(x)).square() * _weight()


def broadcast_with_gradient(r):
    return with_gradient.broadcast(r * r, 1) * r


def reduce_with_gradient(r):
    return with_gradient.reduce(r * r, 0) * r * (dist.get_rank() == 0)


def reduce_scatter_with_gradient(r):
    parts = [r * r * k for k in range(1, dist.get_world_size() + 1)]
    return with_gradient.reduce_scatter(torch.empty_like(r), parts) * r


def all_to_all_with_gradient(r):
    parts = [r * r * k for k in range(1, dist.get_world_size() + 1)]
    return torch.stack(with_gradient.all_to_all(_others(r), parts)) * r


def all_to_all_single_with_gradient(r):
    given = torch.cat([r * r * k for k in range(1, dist.get_world_size() + 1)])
    return with_gradient.all_to_all_single(torch.empty_like(given), given) * _weight()


def functional_all_reduce(x):
    return functional.all_reduce(x * x, "sum", dist.group.WORLD) * x


def functional_all_gather(x):
    return functional.all_gather_tensor(x, 0, dist.group.WORLD).square() * _weight()


def functional_reduce_scatter(r):
    whole = torch.cat([r * r * k for k in range(1, dist.get_world_size() + 1)])
    return functional.reduce_scatter_tensor(whole, "sum", 0, dist.group.WORLD) * r


def functional_all_to_all(r):
    whole = torch.cat([r * r * k for k in range(1, dist.get_world_size() + 1)])
    return functional.all_to_all_single(whole, None, None, dist.group.WORLD) * _weight()


def functional_broadcast(r):
    return functional.broadcast(r.detach(), 1, dist.group.WORLD) * r


class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        parts = _others(x)
        dist.all_gather(parts, x)
        return tuple(parts)

    @staticmethod
    def backward(ctx, *slopes):
        slopes = torch.stack(slopes)
        dist.all_reduce(slopes)
        return slopes[dist.get_rank()]


def with_a_gather_layer(x):
    return torch.cat(_Gather.apply(x)).square().sum(0) * _weight()


def after_a_loop(r):
    total = r.new_zeros(())
    for entry in r:
        total = total * 0.5 + entry
    return with_gradient.all_reduce(total) * total


@functools.cache
def _cached_rank():
    return dist.get_rank()


def with_a_cached_rank(r):
    return r * _cached_rank()
