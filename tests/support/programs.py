"""Seeded generators of code with loops and with collectives. All constants are exact in binary."""

import random

HEADER = """\
import math
import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as functional
import torch.distributed.nn.functional as with_gradient
"""

# Each gives an index i, a row, and a number e. Some also give a `part` of several rows.
LOOPS = [
    "for i in range(len(x)):|row, e = x[i], r[i]",
    "for i in reversed(range(len(x))):|row, e = x[i], r[i]",
    "for i in range(1, len(x)):|row, e = x[i] - x[i - 1], r[i]",
    "for i in range(len(x) - 1, -1, -2):|row, e = x[i], r[i]",
    "for i in range(len(x) // 2):|row, e = x[2 * i + 1], r[-1 - i]",
    "for i, (row, e) in enumerate(zip(x, r)):|pass",
    "for i, (row, e) in enumerate(zip(x[1:], r)):|pass",
    "for i, row in reversed(list(enumerate(x))):|e = r[: i + 1].sum()",
    "for i, (part, es) in enumerate(zip(x.split(2), r.split(2))):|row, e = part.sum(0), es.amax()",
    "for i, part in enumerate(x.chunk(3)):|row, e = part.amax(0), r[i]",
    "for i in range(0, len(x), 3):|row, e = x[i : i + 3].sum(0), r[i : i + 3].sum()",
]
STARTS = {
    "a": ["0", "0.5", "r.new_zeros(())", "r.sum()", "r.sum().detach()"],
    "v": ["0", "x.new_ones(x.shape[1])", "x.sum(0)", "x.new_zeros(())"],
    "best": ["None"],
    "count": ["0", "1"],
    "out": ["torch.zeros_like(r)", "r * 2"],
    "items": ["[r.sum()]", "[r.sum(), r.new_ones(())]"],
}
NUMBERS = ["e", "row.sum()", "e * e", "e * i", "row[0] * e", "e.detach()", "(row * v).sum()"]
NUMBERS += ["e * a", "e + count", "e.relu()", "out[i] + e", "e * items[-1]", "out.sum() + e"]
TESTS = ["m[i]", "e > 0", "i % 2 == 0", "i == 0", "i > 2", "i == len(x) - 1", "e > a", "count < 3"]
STATEMENTS = [
    "a = a + {0}",
    "a += {0}",
    "a = 0.5 * a + {0}",
    "a = ({0} - a * e).clamp(-2, 2)",
    "a = torch.maximum(e * 0 + a, {0})",
    "a = {0}",
    "v = v + row * ({0})",
    "v = (v * 0.5 + row.flip(0) * v + 1).clamp(-2, 2)",
    "v = (row + v).detach() * 0.5 + row",
    "best = {0} if best is None else torch.minimum(best, {0})",
    "count += 1",
    "out[i] = {0}",
    "out[i] += {0}",
    "out[i : i + 2] = {0}",
    "out[i] = out[i - 1] * 0.5 + e",
    "items.append({0})",
    "items.append({0})",
    "a = a + sum(e * r[j] for j in range(i))",
    "a = a + torch.stack([entry * e for entry in row]).amax()",
]
RESULT = (
    "return a + 2 * (x.sum(0) * v).sum() + count + (0 if best is None else 3 * best)"
    " + (out * torch.arange(len(r))).sum()"
    " + (torch.stack(items) * torch.arange(1, len(items) + 1)).sum()"
)


def _block(lines):
    return ["    " + line for line in lines]


def _statement(draw, depth):
    roll = draw.random()
    if depth < 2 and roll < 0.2:
        lines = [f"if {draw.choice(TESTS)}:", *_block(_statement(draw, depth + 1))]
        return lines + draw.choice([[], ["else:", *_block(_statement(draw, depth + 1))]])
    if not depth and roll < 0.25:
        return [f"if {draw.choice(TESTS)}:", "    continue"]
    if not depth and roll < 0.35:
        source = draw.choice(["row", "r[:i]", "r"])
        return [f"for e in {source}:", *_block(_statement(draw, depth + 1))]
    return [draw.choice(STATEMENTS).format(draw.choice(NUMBERS))]


def with_a_loop(seed):
    draw = random.Random(seed)
    head, first = draw.choice(LOOPS).split("|")
    body = [line for _ in range(draw.randint(1, 3)) for line in _statement(draw, 0)]
    lines = [f"{name} = {draw.choice(options)}" for name, options in STARTS.items()]
    lines += [head, *_block([first, *body]), RESULT]
    return "\n".join([f"def f{seed}(x, r, m):", *_block(lines)])


# Each changes y, which has x's shape. `rank` and `count` are those of the group.
COLLECTIVES = [
    "y = y * 1|dist.all_reduce(y)",
    "y = y * 1|dist.all_reduce(y, dist.ReduceOp.MAX)",
    "y = y * x|work = dist.all_reduce(y, dist.ReduceOp.MIN, async_op=True)|work.wait()",
    "y = y * 1|dist.broadcast(y, count - 1)",
    "z = y * 1|dist.reduce(z, 0)|y = z if rank == 0 else y",
    "z = [torch.empty_like(y) for _ in range(count)]|dist.all_gather(z, y)|y = y * z[0]",
    "z = y.new_empty(count * len(y), y.shape[1])|dist.all_gather_into_tensor(z, y.detach())"
    "|y = y + z[-len(y) :] if len(y) else y",
    "z = torch.empty_like(y)|dist.reduce_scatter(z, [(y + k).detach() for k in range(count)])"
    "|y = y * z",
    "z = torch.cat([y * k for k in range(count)]).detach()|got = torch.empty_like(z)"
    "|dist.all_to_all_single(got, z)|y = y + got[: len(y)]",
    "dist.barrier()",
    "y = with_gradient.all_reduce(y)",
    "y = with_gradient.all_gather(y)[rank - 1] + y",
    "y = y + torch.cat(with_gradient.all_gather(y)).sum(0)",
    "y = with_gradient.broadcast(y, 0) + y",
    "y = with_gradient.reduce_scatter(torch.empty_like(y), [y * k for k in range(count)])",
    "y = with_gradient.all_to_all([y * 0 for _ in range(count)], [y + k for k in range(count)])[0]",
    "y = functional.all_reduce(y, 'sum', dist.group.WORLD)",
    "y = functional.all_gather_tensor(y, 0, dist.group.WORLD)[: len(y)] * 1",
]
LOCAL = ["y = y * (rank + 1)", "y = y + x * x", "y = y.clamp(-2, 2) + x", "y = y - y.sum(0)"]
LOCAL += ["y = y * r[:, None]", "y = y + x if rank else y * 0.5"]


def with_collectives(seed):
    draw = random.Random(seed)
    lines = ["rank, count, y = dist.get_rank(), dist.get_world_size(), x * 1"]
    for _ in range(draw.randint(1, 3)):
        lines += [draw.choice(LOCAL), *draw.choice(COLLECTIVES).split("|")]
    return "\n".join([f"def f{seed}(x, r):", *_block([*lines, "return y * x"])])


def write(file, generator, seeds):
    """A module with a function `f<seed>` for each seed."""
    file.write_text("\n\n".join([HEADER, *map(generator, seeds)]) + "\n", encoding="utf-8")
    return file
