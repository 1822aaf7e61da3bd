"""Loops that are modelled for every size. x and y are n by d; r, s and the mask m have n entries."""

import math
from collections import defaultdict
from types import SimpleNamespace

import torch
import torch.nn.functional as F


def row_by_row(x):
    return torch.stack([row.logsumexp(-1) for row in x])


def horner(r):
    total = 0
    for t in reversed(range(len(r))):
        total = r[t] + 0.5 * total
    return total


def blocks(r):
    return sum(r[start : start + 3].square().sum() for start in range(0, len(r), 3))


def whole_blocks(r):
    total = r[:2].sum()
    for i in range(1, len(r) // 2):
        total = total + r[2 * i : 2 * i + 2].prod()
    return total


def three_chunks(r):
    return sum(part.mean() for part in r.chunk(3))


def many_chunks(r):
    return sum(part.sum() ** 2 for part in r.chunk(9))


def capped(r):
    return sum(r[i] for i in range(min(len(r), 6)))


def mean_of_means(x, r):
    return torch.stack([a.sum(1).mean() * b.mean() for a, b in zip(x.split(3), r.split(3))]).mean()


def split_by_a_size(x):
    return torch.cat([part.sum(1) * part.shape[0] for part in x.split(x.shape[1] + 1)])


def running_mean(r):
    mean = 0
    for i, entry in enumerate(r):
        mean = mean + (entry - mean) / (i + 1)
    return mean


def peak(r):
    best = r.new_zeros(())
    for entry in r:
        best = torch.maximum(best, entry)
    return best


def peak_from_none(x):
    best = None
    for row in x:
        best = row if best is None else torch.maximum(best, row)
    return best


def place_of_the_peak(r):
    best, place = -math.inf, -1
    for i, entry in enumerate(r):
        if entry > best:
            best, place = entry, i
    return best * place


def triangle(r):
    return sum((r[i] - r[j]) ** 2 for i in range(len(r)) for j in range(i))


def upper_triangle(r):
    gaps = []
    for i in range(len(r)):
        for j in range(i + 1, len(r)):
            gaps.append(r[i] * r[j].exp())
    return torch.stack(gaps)


def entry_by_entry(x):
    out = torch.empty_like(x)
    for i in range(x.size(0)):
        for j in range(x.size(1)):
            out[i, j] = x[i, j] * (i - j)
    return out


def advantages(r, s, m):
    out, last = torch.zeros_like(r), 0
    for t in reversed(range(len(r))):
        following = s[t + 1] if t < len(r) - 1 else 0.0
        last = r[t] + 0.5 * following - s[t] + 0.25 * ~m[t] * last
        out[t] = last
    return out


def advantages_in_a_list(x, y):
    last, backwards = 0, []
    for t in reversed(range(x.shape[1])):
        following = y[:, t + 1] if t < x.shape[1] - 1 else 0.0
        last = x[:, t] + 0.5 * following - y[:, t] + 0.25 * last
        backwards.append(last)
    return torch.stack(backwards[::-1], dim=1)


def returns_in_front(r):
    returns, total = [], 0.0
    for reward in r.flip(0):
        total = reward + 0.5 * total
        returns.insert(0, total)
    return torch.stack(returns)


def returns_from_the_next(r):
    out = r.new_zeros(len(r) + 1)
    for t in range(len(r) - 1, -1, -1):
        out[t] = r[t] + 0.5 * out[t + 1]
    return out


def blocks_into_a_buffer(x):
    out = x.new_empty(len(x))
    for start in range(0, len(x), 2):
        out[start : start + 2] = x[start : start + 2].square().sum(1)
    return out


def with_an_offset(r):
    out, offset = torch.zeros_like(r), 0
    for part in r.split(3):
        out[offset : offset + len(part)] = part.softmax(0)
        offset += len(part)
    return out


def added_in_place(x):
    total = x.new_zeros(x.shape[1])
    for row in x:
        total += row.exp()
    total /= 2
    return total


def added_in_place_to_a_number(r, m):
    total, count = 0.0, 0
    for i in range(len(r)):
        if not m[i]:
            continue
        total += r[i] * r[i]
        count += 1
    return total / max(count, 1)


def kept_where_masked(r, m):
    return torch.stack([entry.exp() for entry, keep in zip(r, m) if keep]).mean()


def prefixes(r):
    return torch.stack([r[: i + 1].softmax(0) @ r[: i + 1] for i in range(len(r))])


def suffixes(r):
    return sum(r[i] * r[i + 1 :].sum() + r[i:].max() for i in range(len(r)))


def recurrent(x):
    h = x.new_zeros(x.shape[1])
    for row in x:
        h = (h * h.sum() / 4 + row).clamp(-2, 2)
    return h


def two_states(r):
    state = r.new_ones(()), r.new_zeros(())
    for entry in r:
        state = (state[1] * entry).clamp(-3, 3), state[0] + entry
    return state[0] - 2 * state[1]


def recurrent_in_each_row(x):
    total = 0
    for i, row in enumerate(x):
        h = row.new_ones(())
        for entry in row:
            h = (h * entry + i).abs()
        total = total + h
    return total


def recurrent_in_a_triangle(r):
    ends = []
    for i in range(len(r)):
        h = r[i]
        for j in range(i):
            h = (h - r[j]).abs()
        ends.append(h)
    return torch.stack(ends)


def from_the_last_item(r):
    states = [r.new_ones(())]
    for entry in r:
        states.append(states[-1] * 0.5 + entry)
    return torch.stack(states[1:])


def differences(r):
    previous, gaps = None, []
    for entry in r:
        if previous is not None:
            gaps.append(entry * previous)
        previous = entry
    return torch.stack(gaps)


def moving_average(x):
    average = None
    for row in x:
        average = row if average is None else 0.75 * average + 0.25 * row
    return average


def first_step_apart(r):
    for i in range(len(r)):
        if i == 0:
            total = r[0] * 3
        else:
            total = total * 0.5 + r[i] * r[i - 1]
    return total


def every_third(r):
    total = r.new_zeros(())
    for i, entry in enumerate(r, 1):
        total = total + (entry.square() if i % 3 == 0 else entry if i < 6 else -entry)
    return total


def with_a_detach(r):
    total = r.new_ones(())
    for entry in r:
        total = total.detach() * entry + 0.5 * total
    return total


def with_an_outer_tensor(x, r):
    centred = x - x.mean(0)
    return sum((centred[i] * x[i]).sum() * r[i] for i in range(len(x)))


def tiled_softmax(x, y):
    top, mass = x.new_full((len(x), 1), -math.inf), x.new_zeros(len(x), 1)
    for keys in y.split(2):
        scores = x @ keys.T
        new = torch.maximum(top, scores.amax(1, keepdim=True))
        mass, top = mass * (top - new).exp() + (scores - new).exp().sum(1, keepdim=True), new
    return top + mass.log()


def in_attributes_and_keys(r):
    meter, sums = SimpleNamespace(steps=0), defaultdict(float)
    for entry in r:
        meter.steps += 2
        for name, value in {"plain": entry, "square": entry * entry}.items():
            sums[name] += value
    return sums["plain"] * meter.steps + sums["square"]


def python_floats(r):
    weight, values = 1.0, []
    for entry in r.tolist():
        values.append(entry * weight)
        weight *= 0.5
    return torch.tensor(values, dtype=r.dtype) * r


def repeated_numbers(x):
    n, d = x.shape
    return x * x.new_tensor([0.25] + [0.75] * (d - 1)) + torch.tensor((n - 2) * [d]).sum()


def pairs_in_a_list(x, r):
    pairs = [(row.sum(), entry) for row, entry in zip(x, r)]
    return sum(a * b for a, b in pairs) + len(pairs)


def two_items_a_step(r):
    out = [r.sum()]
    for entry in r:
        out += [entry, entry.exp()]
    return torch.stack(out + [r.sum() * 2])


def the_last_item(x):
    for i, row in enumerate(x):
        doubled = row * 2
    return doubled * i + row


def by_class(x, c):
    sums = x.new_zeros(x.shape[1])
    for i in range(len(x)):
        sums[c[i]] += x[i, c[i]]
    return sums


def over_classes(x, c):
    return sum(((c == k) * x[:, k]).sum() ** 2 for k in range(x.shape[1]))


def builtin_extremes(r):
    return max(entry * entry for entry in r) - min(list(r)) + any(e > 1 for e in r)


def with_a_logarithm(r):
    total = 0
    for entry in r:
        total = total + entry.abs().log()
    return total


def with_an_assertion(r):
    total = r.sum()
    for entry in r:
        assert entry < 1.5
        total = total + entry.square()
    return total


def columns(x):
    return torch.cat([F.relu(column)[:, None] for column in x.unbind(1)], dim=1)


def rows_in_place(x):
    out = x.clone()
    for i in range(len(out)):
        out[i] = out[i] * 2 - i
    return out


def accumulated_gradient(x, r):
    weight = torch.ones(x.shape[1], dtype=x.dtype, requires_grad=True)
    for part, target in zip(x.detach().split(2), r.detach().split(2)):
        ((part @ weight - target).square().sum() / len(x)).backward()
    return weight.grad * x.sum(0)


class _Halved(torch.autograd.Function):
    @staticmethod
    def forward(ctx, value):
        return value * 1

    @staticmethod
    def backward(ctx, slope):
        return slope / 2


def with_a_custom_backward(r):
    total = r.sum()
    for entry in r:
        total = _Halved.apply(total) + entry * _Halved.apply(r).sum()
    return total


def _helper(parts):
    return [part * part for part in parts]


def through_a_helper(x):
    return torch.vstack(_helper(x.split(2)))


def late_steps_in_reverse(x):
    total = x.sum()
    for i in reversed(range(len(x))):
        row = x[i]
        if i > 2:
            total = total + row.sum()
    return total
