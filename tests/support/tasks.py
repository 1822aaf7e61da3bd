"""Tasks for the pool's tests. A spawned worker has to be able to import them."""

import os
import signal
import threading
import time


def nothing():
    pass


def cannot_start():
    raise ImportError("no engine")


def echo(value, channel):
    print("noise")
    return value


def process_id(channel):
    return os.getpid()


def parent_id(channel):
    return os.getppid()


def exits(channel):
    os._exit(7)


def raises(channel):
    raise ValueError("oops")


def hangs(channel):
    channel.progress("sizes up to 3")
    channel.start_clock(0.05)
    return 9**9**9**9


def sleeps(seconds, channel):
    channel.start_clock(0.05)
    time.sleep(seconds)
    return "rested"


def hoards(channel):
    hoard = b"x" * 300 * 2**20
    time.sleep(200)
    return len(hoard)


def waits_for(path, channel):
    while not path.exists():
        time.sleep(0.01)
    return "released"


def depth(tree, channel=None):
    return 1 + depth(tree[0]) if tree else 1


SEEN = []


def notes(word, channel=None):
    SEEN.append(word)
    return list(SEEN)


def starts_a_thread(channel):
    threading.Thread(target=time.sleep, args=(200,), daemon=True).start()


def counts_threads(channel):
    return threading.active_count()


def is_killed(channel):
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(200)
