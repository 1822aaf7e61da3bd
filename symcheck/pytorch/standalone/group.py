"""A process group in one process, on real or symbolic tensors. A regression test holds a copy."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partialmethod, reduce
from itertools import takewhile
from traceback import walk_stack
from types import TracebackType
from typing import Any
from unittest.mock import patch

import torch
import torch.distributed as dist
import torch.distributed.nn  # before any group, which its functions would keep as a default

from .isolation import apart

# Private, and typed as C++ takes its arguments. This file is copied, so it names them itself.
c10d: Any = dist.distributed_c10d
ProcessGroup: Any = dist.ProcessGroup
HashStore: Any = vars(dist).get("HashStore")

MOST_COLLECTIVES = 200  # on one rank; each may need another run
BACKEND = "in_turns"
JOINS: dict[str, Callable[[Any, Any], Any]] = {
    "SUM": torch.add,
    "AVG": torch.add,
    "PRODUCT": torch.mul,
    "MAX": torch.maximum,
    "MIN": torch.minimum,
    "BAND": torch.bitwise_and,
    "BOR": torch.bitwise_or,
    "BXOR": torch.bitwise_xor,
}
Tensors = Sequence[torch.Tensor]


class RanksDisagree(RuntimeError):
    """Real processes would hang, crash or exchange nonsense."""


class NotSimulated(Exception):
    """Nothing follows about the code."""


class Waiting(BaseException):
    """Stops a rank, until another has sent what it needs."""


class World:
    """The ranks take turns. One that needs what another has not sent is stopped, and later run
    again from its start. The tracer overrides the methods about what a backend leaves open."""

    def __init__(self, count: int) -> None:
        self.count, self.rank = count, 0
        self.sent: dict[Any, dict[int, tuple[str, Tensors]]] = {}  # by an exchange, then by a rank
        self.calls: Counter[Any] = Counter()  # of the running rank, on each channel
        self.pending: list[Work] = []
        self.awaited = ""
        self.stopped_at: TracebackType | None = None  # which has the user's line that waits

    def refuse(self, what: str) -> None:
        raise NotSimulated(what)

    def write(self, output: torch.Tensor, value: torch.Tensor) -> None:
        """Autograd knows nothing of it."""
        output.data.copy_(value)

    def in_flight(self, outputs: Tensors) -> None:
        """These must not be read until `wait`."""

    def mark(self, tensor: torch.Tensor) -> object:
        """It differs once the tensor has been written to."""
        return tensor.is_inference() or tensor._version

    def left_over(self, tensor: torch.Tensor) -> torch.Tensor:
        """What is in a tensor that the backend may have used as scratch space."""
        return tensor

    def left_open(self, value: torch.Tensor, where: torch.Tensor, what: str) -> torch.Tensor:
        """`value`, but for the entries that depend on the backend."""
        if where.any():
            self.refuse(what)
        return value

    def reduced(self, how: str, parts: Tensors) -> torch.Tensor:
        def join(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
            both: torch.Tensor = JOINS[how](x, y)
            if how not in ("MAX", "MIN") or not x.is_floating_point():
                return both
            # Gloo keeps or drops the NaN, by its rank and its position in the tensor.
            return self.left_open(both, x.isnan() ^ y.isnan(), f"the {how} of a NaN and a number")

        total = reduce(lambda x, y: join(x, like(x, y)), parts)
        return total / len(parts) if how == "AVG" else total

    def run(self, call: Callable[[int], Any]) -> list[Any]:
        """What `call` gives on each rank."""
        results: dict[int, Any] = {}
        while len(results) < self.count:
            progress, waits = self._progress(results), []
            for rank in (rank for rank in range(self.count) if rank not in results):
                result = self._turn(rank, call)
                if self.awaited:
                    waits.append(f"rank {rank} waits in {self.awaited}")
                else:
                    results[rank] = result
            if progress == self._progress(results):
                waits += [f"rank {rank} has returned" for rank in results]
                raise RanksDisagree(", and ".join(waits)).with_traceback(self.stopped_at)
        for (members, *_), parts in self.sent.items():
            if absent := set(members) - parts.keys():
                what, _ = next(iter(parts.values()))
                raise RanksDisagree(f"rank {min(absent)} never joins {what}")
        return [results[rank] for rank in range(self.count)]

    def _progress(self, results: dict[int, Any]) -> int:
        return len(results) + sum(map(len, self.sent.values()))

    def _turn(self, rank: int, call: Callable[[int], Any]) -> Any:
        self.rank, self.calls, self.pending, self.awaited = rank, Counter(), [], ""
        try:
            with joined(self), apart():
                return call(self.rank)
        except (Waiting, Exception) as error:
            if self.awaited:
                self.stopped_at = error.__traceback__
                return None
            if is_beyond_us(error):
                self.refuse("this use of torch.distributed")
            raise

    def exchange(
        self, channel: Any, what: str, inputs: Tensors, outputs: Tensors, then: Callable[..., Any]
    ) -> "Work":
        """`then` makes the outputs' values from the inputs of each rank of the channel."""
        if self.awaited:
            raise Waiting
        self.calls[channel] += 1
        if self.calls.total() > MOST_COLLECTIVES:
            self.refuse(f"more than {MOST_COLLECTIVES} collectives")
        dtypes = sorted({str(each.dtype) for each in (*inputs, *outputs)})
        what = f"`{what}`" + "".join(f" of {dtype}" for dtype in dtypes)
        parts = self.sent.setdefault((*channel, self.calls[channel]), {})
        if self.rank not in parts:
            parts[self.rank] = what, [each.detach().clone() for each in inputs]
        for rank, (other, _) in parts.items():
            if other != what:
                raise RanksDisagree(
                    f"rank {self.rank} calls {what} where rank {rank} calls {other}"
                )

        def finish() -> None:
            if len(parts) < len(channel[0]):
                self.awaited = what
                raise Waiting
            if marks != list(map(self.mark, (*inputs, *outputs))):
                self.refuse("a write to a tensor of a collective before `wait`")
            values = then(*(parts[rank][1] for rank in channel[0]))
            for output, value in zip(outputs, values, strict=True):
                self.write(output, like(output, value))

        self.in_flight(outputs)
        marks = list(map(self.mark, (*inputs, *outputs)))
        self.pending.append(Work(finish))
        return self.pending[-1]


class Work(dist.Work):
    def __init__(self, finish: Callable[[], None]) -> None:
        super().__init__()
        self.finish: Callable[[], None] | None = finish

    def wait(self, *_timeout: Any, **_named: Any) -> bool:
        finish, self.finish = self.finish, None
        if finish:
            finish()
        return True


def like(model: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    if model.dim() == value.dim() and all(a == b for a, b in zip(model.shape, value.shape)):
        return value
    if model.numel() != value.numel():
        raise RanksDisagree("the tensors of a collective differ in size")
    return value.reshape(model.shape)


def reduction(options: Any) -> str:
    return next((name for name in JOINS if options.reduceOp == getattr(dist.ReduceOp, name)), "")


def pieces(whole: torch.Tensor, count: int, lengths: Sequence[Any] = ()) -> list[torch.Tensor]:
    """One for each rank, cut along the first axis."""
    if lengths:
        return list(whole.split_with_sizes(list(lengths)))
    whole = whole if whole.dim() and whole.shape[0] % count == 0 else whole.flatten()
    length = whole.shape[0] // count
    if length * count != whole.shape[0]:
        raise RuntimeError("the tensor of a collective cannot be divided evenly among the ranks")
    return [whole.narrow(0, rank * length, length) for rank in range(count)]


class Group(ProcessGroup):  # type: ignore[misc]
    """PyTorch's functions check their arguments, and then call these methods."""

    def __init__(self, world: World, members: Sequence[int], name: str) -> None:
        self.own = members.index(world.rank)
        super().__init__(self.own, len(members))
        self.world, self.members, self.label = world, tuple(members), name

    @property
    def group_name(self) -> Any:
        return self.label

    def __deepcopy__(self, _memo: Any) -> "Group":
        return self

    def _call(self, what: str, inputs: Tensors, outputs: Tensors, then: Any) -> Any:
        return self.world.exchange((self.members, self.label), what, inputs, outputs, then)

    def _dense(self, tensors: Tensors) -> Tensors:
        """Backends differ on these: one raises, and another ignores the strides."""
        if not all(each.is_contiguous() for each in tensors):
            self.world.refuse("a collective on a tensor that is not contiguous")
        return tensors

    def _how(self, options: Any, tensors: Tensors) -> str:
        how = reduction(options)
        if not how or (how == "AVG" and not all(each.is_floating_point() for each in tensors)):
            self.world.refuse("this reduction")
        return how

    def allreduce(self, tensors: Tensors, opts: Any = None) -> Any:
        how = self._how(opts or dist.AllreduceOptions(), self._dense(tensors))
        return self._call(
            f"all_reduce({how})",
            tensors,
            tensors,
            lambda *ranks: [self.world.reduced(how, x) for x in zip(*ranks)],
        )

    def reduce(self, tensors: Tensors, opts: Any) -> Any:
        how, is_root = self._how(opts, self._dense(tensors)), opts.rootRank == self.own

        def then(*ranks: Tensors) -> Tensors:
            totals = [self.world.reduced(how, each) for each in zip(*ranks)]
            return totals if is_root else list(map(self.world.left_over, ranks[self.own]))

        return self._call(f"reduce({how}) to {opts.rootRank}", tensors, tensors, then)

    def broadcast(self, tensors: Tensors, opts: Any) -> Any:
        root, tensors = opts.rootRank, self._dense(tensors)
        outputs = [] if root == self.own else tensors
        return self._call(
            f"broadcast from {root}", tensors, outputs, lambda *ranks: ranks[root][: len(outputs)]
        )

    def allgather(self, outputs: Sequence[Tensors], inputs: Tensors, opts: Any = None) -> Any:
        return self._call("all_gather", inputs, self._each(outputs[0], inputs[0]), _firsts)

    def _each(self, parts: Tensors, model: torch.Tensor) -> Tensors:
        """One tensor for each rank, like the model."""
        if len(parts) != len(self.members):
            raise ValueError("a collective needs one tensor for each rank")
        for part in parts:
            like(part, model)
        return parts

    def gather(self, outputs: Sequence[Tensors], inputs: Tensors, opts: Any) -> Any:
        parts = self._each(outputs[0], inputs[0]) if outputs else []
        return self._call(
            f"gather to {opts.rootRank}", inputs, parts, lambda *r: _firsts(*r)[: len(parts)]
        )

    def scatter(self, outputs: Tensors, inputs: Sequence[Tensors], opts: Any) -> Any:
        root, parts = opts.rootRank, self._each(inputs[0], outputs[0]) if inputs else []
        return self._call(f"scatter from {root}", parts, outputs, lambda *r: [r[root][self.own]])

    def all_gather_single_coalesced(
        self, outputs: Tensors, inputs: Tensors, opts: Any = None
    ) -> Any:
        def then(*ranks: Tensors) -> Tensors:
            rows = ([like(own, x) for x in each] for own, each in zip(inputs, zip(*ranks)))
            return [torch.cat(row) if row[0].dim() else torch.stack(row) for row in rows]

        return self._call("all_gather_into_tensor", inputs, self._dense(outputs), then)

    def reduce_scatter(self, outputs: Tensors, inputs: Sequence[Tensors], opts: Any) -> Any:
        how, parts = self._how(opts, outputs), self._each(inputs[0], outputs[0])
        return self._call(
            f"reduce_scatter({how})",
            parts,
            outputs,
            lambda *ranks: [self.world.reduced(how, [each[self.own] for each in ranks])],
        )

    def reduce_scatter_single_coalesced(self, outputs: Tensors, inputs: Tensors, opts: Any) -> Any:
        how, count = self._how(opts, self._dense([*inputs, *outputs])), len(self.members)

        def then(*ranks: Tensors) -> Tensors:
            return [pieces(self.world.reduced(how, each), count)[self.own] for each in zip(*ranks)]

        return self._call(f"reduce_scatter_tensor({how})", inputs, outputs, then)

    def _of_one(
        self, method: str, output: torch.Tensor, input: torch.Tensor, opts: Any = None
    ) -> Any:
        return getattr(self, method)([output], [input], opts)

    def alltoall(self, outputs: Tensors, inputs: Tensors, opts: Any = None) -> Any:
        if not len(inputs) == len(outputs) == len(self.members):
            raise ValueError("a collective needs one tensor for each rank")
        return self._call("all_to_all", inputs, outputs, lambda *r: [x[self.own] for x in r])

    def all_to_all_single(
        self, output: torch.Tensor, input: torch.Tensor, gets: Any, gives: Any, opts: Any = None
    ) -> Any:
        self._dense([output, input])
        count = len(self.members)
        return self.alltoall(pieces(output.data, count, gets), pieces(input.data, count, gives))

    def barrier(self, opts: Any = None) -> Any:
        earlier = self.world.pending[:]
        return self._call("barrier", [], [], lambda *_ranks: [0 for x in earlier if not x.wait()])

    def send(self, tensors: Tensors, peer: int, tag: int) -> Any:
        return self._pass(self.own, peer, tag, self._dense(tensors), [])

    def recv(self, tensors: Tensors, peer: int, tag: int) -> Any:
        return self._pass(peer, self.own, tag, [], self._dense(tensors))

    def _pass(self, source: int, sink: int, tag: int, inputs: Tensors, outputs: Tensors) -> Work:
        channel = (self.members[source], self.members[sink]), self.label, tag
        what = f"send from {source} to {sink}"
        return self.world.exchange(channel, what, inputs, outputs, lambda x, _: x[: len(outputs)])

    # Releases of PyTorch differ in these names.
    allreduce_coalesced = allreduce
    all_gather_single = _allgather_base = partialmethod(_of_one, "all_gather_single_coalesced")
    allgather_into_tensor_coalesced = all_gather_single_coalesced
    reduce_scatter_single = _reduce_scatter_base = partialmethod(
        _of_one, "reduce_scatter_single_coalesced"
    )
    reduce_scatter_tensor_coalesced = reduce_scatter_single_coalesced
    alltoall_base = all_to_all_single


def _firsts(*ranks: Tensors) -> list[torch.Tensor]:
    return [each[0] for each in ranks]


def named(label: Any) -> Any:
    return c10d._resolve_process_group(label)


def is_beyond_us(error: BaseException) -> bool:
    """Whether it comes from a part of a real group that `Group` does not have."""
    frames, text = error.__traceback__, str(error)
    while frames and "torch.nn.parallel" not in frames.tb_frame.f_globals.get("__name__", ""):
        frames = frames.tb_next
    return frames is not None or "backend type" in text.lower() or "not implemented." in text


@contextmanager
def joined(world: World) -> Iterator[None]:
    """Meanwhile the running rank has a default group. It and each new one pass for gloo's."""
    make = c10d._new_process_group_helper

    def helper(size: int, rank: int, members: Any, backend: Any, *rest: Any, **named: Any) -> Any:
        label = named.get("group_name") or rest[1]
        group = lambda *_: Group(world, members or range(world.count), label)  # noqa: E731
        with patch.dict(dist.Backend._plugins):
            dist.Backend._plugins[BACKEND.upper()] = dist.Backend._BackendPlugin(group, False)
            made, store = make(size, rank, members, dist.Backend(BACKEND), *rest, **named)
        if store is not None:
            c10d._world.pg_map[made] = dist.Backend.GLOO, store
        return made, store

    def default_group(tables: Any) -> Any:
        """A module is imported once, so each rank would see the first's `RANK = get_rank()`."""
        callers = (frame for frame, _ in walk_stack(sys._getframe()))
        frames = takewhile(lambda frame: frame.f_code is not World._turn.__code__, callers)
        for name in (
            f.f_globals.get("__name__", "") for f in frames if f.f_code.co_name == "<module>"
        ):
            if not name.startswith("torch."):
                world.refuse(f"`{name}`, whose import asks for the group,")
        return default.fget(tables)

    default = type(c10d._world).default_pg
    if BACKEND not in dist.Backend.backend_list:
        dist.Backend.register_backend(BACKEND, Group, devices=["cpu"])
    with ExitStack() as stack:
        stack.enter_context(patch.object(c10d, "_new_process_group_helper", helper))
        stack.enter_context(patch.object(sys, "excepthook", sys.excepthook))
        dist.init_process_group(BACKEND, store=HashStore(), rank=world.rank, world_size=world.count)
        stack.callback(lambda: dist.is_initialized() and dist.destroy_process_group())
        stack.enter_context(
            patch.object(type(c10d._world), "default_pg", default.getter(default_group))
        )
        yield


def stacked(results: Sequence[Any]) -> Any:
    """The ranks' results, each tensor or number with a first axis."""
    first = results[0]
    if isinstance(first, list | tuple):
        if len(set(map(len, results))) > 1:
            raise AssertionError("the ranks return lists of different lengths")
        return type(first)(map(stacked, zip(*results)))
    kinds = {float: torch.float64, torch.SymFloat: torch.float64}
    tensors = [
        x if isinstance(x, torch.Tensor) else torch.tensor(x, dtype=kinds.get(type(x)))
        for x in results
    ]
    return torch.stack(tensors)


def settled(result: Any) -> Any:
    """A functional collective waits for the others when its result is first used."""
    if isinstance(result, list | tuple):
        return type(result)(map(settled, result))
    return result.detach().clone() if isinstance(result, torch.Tensor) else result
