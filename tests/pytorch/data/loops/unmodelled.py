"""Loops whose general step would mislead. Where a model of one gives a value, it must be right."""

import itertools
from collections import deque

import torch

_SEEN = []


def with_an_iterator(r):
    entries, total = iter(r), 0
    for i in range(len(r)):
        total = total + i * next(entries)
    return total


def with_a_plain_iterator(r):
    weights, total = iter(range(100)), 0
    for entry in r:
        total = total + entry * next(weights)
    return total


def with_a_bound_next(r):
    weight, total = itertools.cycle([1, 1, 1, 1, 1, 1, 2]).__next__, 0
    for entry in r:
        total = total + entry * weight()
    return total


def with_a_generator(r):
    weights, total = (k // 6 for k in range(100)), 0
    for entry in r:
        total = total + entry * next(weights)
    return total


def with_a_count(r):
    counter, total = itertools.count(), 0
    for entry in r:
        total = total + entry * (next(counter) // 6)
    return total


def with_a_zip_that_is_used_up(r):
    pairs = zip(r, r)
    return sum(a * b for a, b in pairs) + sum(a for a, _ in pairs)


def with_its_own_iterator(r):
    entries, total = enumerate(r), 0
    for _, entry in entries:
        total = total + entry
        next(entries, None)
    return total


def with_a_window(r):
    window = deque(maxlen=6)
    for entry in r:
        window.append(entry)
    return sum(window) + r.sum()


def with_a_set(r):
    seen, total = set(), 0
    for entry in r:
        seen.add(len(seen))
        total = total + entry * (len(seen) > 6)
    return total


def with_a_global_that_is_put_back(r):
    total = 0
    for entry in r:
        _SEEN.append(0)
        total = total + entry * (len(_SEEN) > 6)
    _SEEN.clear()
    return total


def with_a_string(r):
    trail, total = "", 0
    for entry in r:
        trail += "."
        total = total + entry * (len(trail) > 6)
    return total


def with_a_break(r):
    total = 0
    for i, entry in enumerate(r):
        if i == 6:
            break
        total = total + entry
    return total


def with_a_return(r):
    for i in range(len(r)):
        if r[i] > 1:
            return r[i] * i
    return r.sum()


def with_an_else(r):
    for entry in r:
        if entry > 1.5:
            break
    else:
        return r.sum()
    return entry


def appending_what_it_changes(r):
    total, totals = r.new_zeros(()), []
    for entry in r:
        total += entry
        totals.append(total)
    return torch.stack(totals)


def appending_a_sum_that_it_changes(r):
    total, totals = 0, []
    for entry in r:
        total += entry
        totals.append(total)
    return torch.stack(totals)


def keeping_what_it_changes(r):
    total, before = 0, 0
    for entry in r:
        before, total = total, total
        total += entry * 1
    return before * 2 + total


def keeping_a_view_of_the_buffer(r):
    buffer, kept = r.new_zeros(1), r.new_zeros(())
    for entry in r:
        buffer[0] = entry + kept
        buffer *= 2
        kept = buffer[0]
    return kept


def with_an_alias_outside(r):
    total = r.new_zeros(2)
    head = total[0]
    for entry in r:
        total += entry + head.clone()
    return head


def writing_to_the_argument_by_another_name(x):
    x = x.clone()
    total = x[0]
    for row in x[1:]:
        total += row
        total = total * 1
    return x.sum() + total


def writing_to_the_last_row_afterwards(x):
    x = x.clone()
    for row in x:
        last = row
    last += 1
    return x


def writing_to_the_rows_afterwards(x):
    x = x.clone()
    rows = [row for row in x]
    x += 1
    return torch.stack(rows)


def writing_to_one_item_of_many(r):
    shared = r.sum()
    items = [shared for _ in r]
    items[0].add_(1)
    return torch.stack(items)


def with_an_alias_of_the_list(r):
    items = []
    holder = {"items": items}
    for entry in r:
        items.append(entry * len(holder["items"]))
    return torch.stack(holder["items"])


def growing_what_it_loops_over(r):
    items = list(r)
    for i, entry in enumerate(items):
        if i == 5:
            items.append(entry)
    return sum(items)


def with_late_binding(r):
    terms = [lambda: r[i] for i in range(len(r))]
    return sum(term() for term in terms)


def with_a_growing_tensor(r):
    out = r.new_zeros(0)
    for entry in r:
        out = torch.cat([out, entry[None] * len(out)])
    return out


def with_a_table_of_weights(r):
    weights = [1, 1, 1, 1, 1, 1, 2, 3, 4]
    return sum(r[i] * weights[i] for i in range(len(r)))


def catching_an_error(r):
    total = 0
    for i in range(len(r)):
        try:
            total = total + r[i + 6]
        except IndexError:
            total = total + 1
    return total


def with_rounded_floats(r):
    clock, total = 0.0, 0
    for entry in r:
        clock += 0.1
        total = total + (entry if clock >= 0.8 else 0)
    return total


def overwriting_what_backward_needs(r):
    state, total = r.sum() * 1, 0
    for entry in r:
        state += entry
        total = total + state * state
    return total


def overwriting_the_result(r):
    state = r.sum()
    for entry in r:
        state = (state + entry).tanh()
    return state.add_(1)


def overwriting_an_input_afterwards(r):
    scale = r * 2
    total = sum(r[i] * scale[i] for i in range(len(r)))
    scale += 1
    return total


def with_a_hook_in_each_step(r):
    scaled, total = r * 1, 0
    for i in range(len(r)):
        if scaled.requires_grad:
            scaled.register_hook(lambda slope: slope * 2)
        total = total + scaled[i]
    return total


def switching_gradients_off(r):
    total = 0
    with torch.enable_grad():
        for i, entry in enumerate(r):
            total = total + entry
            if i == 5:
                torch.set_grad_enabled(False)
    return total


def with_a_gradient_in_each_step(r):
    leaf = r.detach().requires_grad_()
    doubled, total = leaf * 2, 0
    for i in range(len(r)):
        (slope,) = torch.autograd.grad(doubled[i] * leaf[i], leaf, retain_graph=True)
        total = total + slope.sum()
    return total * r.sum()


def with_an_infinity_on_the_way(r):
    total = r.new_zeros(())
    for entry in r:
        total = (total + entry.abs().log()).clamp(min=-9) + entry.abs().log()
    return total.exp()


def with_a_kernel_in_each_step(x):
    volumes = torch.stack([(row[:, None] * row + 1).det().detach() for row in x])
    return volumes[1:] - volumes[:-1]


def with_a_sort_in_each_step(x):
    return sum(row.sort().values[0].detach() for row in x)
