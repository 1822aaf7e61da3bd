import contextlib
import multiprocessing
from functools import partial

import psutil
import pytest

from symcheck.runner.workers import limits
from symcheck.runner.workers import pool as pool_module
from symcheck.runner.workers.pool import Pool, Stopped
from symcheck.runner.workers.worker import FORKS, Isolated
from tests.support import tasks

METHODS = [name for name in ("fork", "spawn") if name in multiprocessing.get_all_start_methods()]


@pytest.fixture(params=METHODS)
def method(request):
    return request.param


def answers(method, work, jobs=1, megabytes=100_000, prepare=tasks.nothing):
    with contextlib.closing(Pool(jobs, megabytes, method, prepare)) as pool:
        return [answer for _, answer in sorted(pool.run(work))]


def test_every_task_is_answered_and_prints_stay_off_stdout(method, capfd):
    work = [partial(tasks.echo, number) for number in range(50)]
    assert answers(method, work, jobs=2) == list(range(50))
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize(
    ("task", "reason", "partial_answer"),
    [
        (tasks.exits, "the worker crashed with exit status 7", None),
        (tasks.raises, "the worker failed with ValueError: oops", None),
        (tasks.hangs, "stopped at the time limit of 0.05 s", "sizes up to 3"),
    ],
)
def test_a_bad_task_costs_only_itself(method, task, reason, partial_answer):
    first, stopped, last = answers(method, [partial(tasks.echo, 1), task, partial(tasks.echo, 2)])
    assert (first, last) == (1, 2)
    assert (stopped.reason, stopped.partial) == (reason, partial_answer)


def test_time_without_the_processor_is_not_charged():
    assert answers(METHODS[0], [partial(tasks.sleeps, 1)]) == ["rested"]


def test_a_task_that_only_sleeps_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "LEAST_SLEEP", 0.3)
    [stopped] = answers(METHODS[0], [partial(tasks.sleeps, 1000)])
    assert stopped.reason == "stopped after waiting past the time limit of 0.05 s"


def test_a_task_is_stopped_at_the_memory_limit():
    stopped, last = answers("spawn", [tasks.hoards, partial(tasks.echo, 2)], megabytes=200)
    assert (stopped.reason, last) == ("stopped at the memory limit of 200 MB", 2)


def test_workers_that_cannot_start_fail_the_tasks(method):
    found = answers(method, [tasks.process_id] * 2, prepare=tasks.cannot_start)
    assert [type(answer) for answer in found] == [Stopped, Stopped]
    assert "no engine" in found[0].reason


def test_a_slow_task_does_not_hold_back_later_ones(method, tmp_path):
    work = [partial(tasks.waits_for, tmp_path / "go"), partial(tasks.echo, "quick")]
    with contextlib.closing(Pool(2, 100_000, method, tasks.nothing)) as pool:
        run = pool.run(work)
        assert next(run) == (1, "quick")
        (tmp_path / "go").touch()
        assert list(run) == [(0, "released")]


def test_deep_data_reaches_a_worker_that_can_recurse_on_it(method):
    tree = []
    for _ in range(4999):
        tree = [tree]
    assert answers(method, [partial(tasks.depth, tree)]) == [5000]


def test_data_too_deep_to_send_costs_only_its_task():
    tree = []
    for _ in range(100_000):
        tree = [tree]
    stopped, last = answers("spawn", [partial(tasks.depth, tree), partial(tasks.echo, 2)])
    assert stopped.reason.endswith("nested too deeply")
    assert last == 2


def test_workers_are_replaced_in_time_and_none_is_left(method, monkeypatch):
    monkeypatch.setattr(pool_module, "TASKS_PER_WORKER", 2)
    ids = answers(method, [tasks.process_id] * 4)
    assert ids[0] == ids[1] != ids[2] == ids[3]
    assert not any(map(psutil.pid_exists, ids))


def isolated(key, word):
    return Isolated(partial(tasks.notes, word), tasks.nothing, partial(tasks.notes, key), key)


def test_an_isolated_task_sees_its_own_setup_and_nothing_else(method):
    plain = partial(tasks.notes, "plain")
    work = [plain, isolated("a", 1), isolated("a", 2), isolated("b", 3), plain, isolated("b", 4)]
    assert answers(method, work) == [["plain"], ["a", 1], ["a", 2], ["b", 3], ["plain"], ["b", 4]]


def test_a_thread_that_the_setup_starts_is_there_for_each_task():
    work = [Isolated(tasks.counts_threads, tasks.nothing, tasks.starts_a_thread)] * 2
    [without] = answers(METHODS[0], [Isolated(tasks.counts_threads, tasks.nothing)])
    assert answers(METHODS[0], work) == [without + 1] * 2


@pytest.mark.parametrize(
    ("task", "reason"),
    [(tasks.exits, "exit status 7"), (tasks.is_killed, "Terminated"), (tasks.hangs, "time limit")],
)
@pytest.mark.parametrize("part", ["work", "setup"])
def test_a_bad_isolated_task_costs_only_itself(task, reason, part):
    bad = Isolated(**{"work": tasks.process_id, "load": tasks.nothing, part: task})
    stopped, last = answers(METHODS[0], [bad, isolated("a", 1)])
    assert reason in stopped.reason
    assert last == ["a", 1]


@pytest.mark.skipif(not FORKS, reason="only a fork can be stopped alone")
def test_a_host_outlives_a_task_that_is_stopped():
    work = [Isolated(each, tasks.nothing) for each in (tasks.parent_id, tasks.hangs)]
    host, stopped, same_host = answers(METHODS[0], [*work, work[0]])
    assert stopped.partial == "sizes up to 3" and host == same_host


def test_tasks_may_be_added_and_those_of_one_host_go_together():
    work, order = [isolated("a", 0), isolated("b", 1), isolated("a", 2)], []
    with contextlib.closing(Pool(1, 100_000, METHODS[0], tasks.nothing)) as pool:
        for index, _ in pool.run(work):
            order.append(index)
            work += [isolated("b", 3)] * (index == 1)
    assert order == [0, 2, 1, 3]
