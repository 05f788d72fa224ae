"""Signals, lost terminals and many threads."""

import _thread
import asyncio
import os
import pickle
import pty
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import psutil
import pytest

from omniga_weka import WekaClassifier, load
from omniga_weka.engine import pool
from omniga_weka.engine.engine import Engine, Resources
from omniga_weka.engine.workers import LocalWorkers

PAUSING_COMMAND = """
import os, signal, sys
from contextlib import contextmanager
from omniga_weka.cli import main, terminal
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests may run under nohup.
bar, paused = terminal.progress_bar, []
@contextmanager
def pausing(title):
    with bar(title) as show:
        def progress(done, total):
            show(done, total)
            paused.append(done)
            if len(paused) == 5:
                os.kill(os.getpid(), signal.SIGSTOP)
        yield progress
terminal.progress_bar = pausing
main()
"""
CARRYING_ON = """
import asyncio, os, signal, time
from omniga_weka.engine import stopping
from omniga_weka.engine.engine import Engine, Resources
stopping.GRACE_SECONDS = 1
async def terminated(seconds):
    os.kill(os.getpid(), signal.SIGTERM)
    await asyncio.sleep(seconds)
    return "finished"
with Engine(Resources()) as engine:
    try:
        engine.run(terminated(600))
    except KeyboardInterrupt as stop:
        print(stop, engine.run(terminated(0.2)), sep="\\n", flush=True)
try:
    Engine(Resources()).__enter__()
except KeyboardInterrupt:
    print("no further search", flush=True)
time.sleep(600)
"""
SEARCH = "rows.csv --population 4 --generations 200 --time-limit 600 --jobs 1"


@pytest.fixture
def rows(tmp_path, monkeypatch, noisy_table):
    monkeypatch.chdir(tmp_path)
    table = noisy_table(rows=60)
    frame = pd.DataFrame(table.values).add_prefix("x")
    frame.assign(y=table.classes).to_csv("rows.csv", index=False)
    return frame, table.classes


def paused_mid_search(line, **streams):
    command = psutil.Popen([sys.executable, "-c", PAUSING_COMMAND, *line.split()], **streams)
    assert os.WIFSTOPPED(os.waitpid(command.pid, os.WUNTRACED)[1])
    return command


def status_after(number, command):
    """As a scheduler does, it signals the workers too."""
    for process in (*command.children(), command):
        process.send_signal(number)
    command.resume()
    return command.wait()


def test_a_closed_terminal_saves_the_best_model_so_far(rows):
    window, terminal = pty.openpty()
    command = paused_mid_search(f"train {SEARCH} -o model", stdout=terminal, stderr=terminal)
    os.close(terminal)
    os.close(window)
    assert status_after(signal.SIGHUP, command) == 0
    assert load("model").search_["stopped_at"]


def test_sigterm_ends_a_comparison_without_a_result(rows, capfd):
    assert status_after(signal.SIGTERM, paused_mid_search(f"compare {SEARCH}")) == 130
    assert "interval" not in capfd.readouterr().out


def test_after_sigterm_the_model_is_finished_and_the_program_cannot_carry_on():
    done = subprocess.run([sys.executable, "-c", CARRYING_ON], capture_output=True, text=True)
    said = ["the process was sent SIGTERM", "finished", "no further search"]
    assert (done.stdout.splitlines(), done.returncode) == (said, 128 + signal.SIGTERM)


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_only_a_signal_that_would_kill_is_taken_over_and_it_is_given_back(handler):
    before = signal.signal(signal.SIGHUP, handler)
    with Engine(Resources()):
        during = signal.getsignal(signal.SIGHUP)
    assert signal.signal(signal.SIGHUP, before) is handler
    assert (during is handler) == (handler is not signal.SIG_DFL)


@pytest.mark.parametrize(("stdout", "status"), [("pipe", 0), ("/dev/full", 1)])
def test_train_saves_its_model_whatever_became_of_stdout(rows, stdout, status):
    if stdout == "pipe":
        reader, stdout = os.pipe()
        os.close(reader)
    elif not os.access(stdout, os.W_OK):
        pytest.skip("needs /dev/full")
    line = "-m omniga_weka train rows.csv -o model --method nldt --generations 1"
    with open(stdout, "w") as file:  # noqa: PTH123 (it may be a descriptor)
        done = subprocess.run([sys.executable, *line.split()], stdout=file, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (status, status)
    assert load("model").n_features_in_ == 4


def search(seconds):
    with Engine(Resources()) as engine:
        engine.run(asyncio.sleep(seconds))


def scoring(seconds):
    with closing(LocalWorkers(1)) as workers:
        workers.submit(0, time.sleep, seconds).result()


@pytest.mark.parametrize("wait", [search, scoring, lambda seconds: pool.call(time.sleep, seconds)])
def test_ctrl_c_ends_a_wait_that_no_signal_wakes(wait):
    """`interrupt_main` only sets Python's flag, as Ctrl-C does on Windows. A fault would hang."""
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        wait(10**6)


def test_a_busy_worker_ends_with_its_pipe():
    """That is all that a worker learns of its parent's death on Windows."""
    with closing(pool._Process(heap_percent=1)) as worker:
        pipe = worker._child.stdin
        pickle.dump((time.sleep, [10**6], {}, set()), pipe)
        pipe.close()
        assert worker._child.wait() == 0


def test_sixteen_threads_score_on_one_worker_a_core(rows, monkeypatch):
    monkeypatch.setattr(pool, "_core_count", lambda: 2)
    pool.stop_idle_workers()
    model = WekaClassifier().fit(*rows)
    with ThreadPoolExecutor(16) as threads:
        answers = {tuple(each) for each in threads.map(model.predict, [rows[0]] * 32)}
    workers = [x for x in psutil.Process().children() if "engine.worker" in str(x.cmdline())]
    assert len(answers) == 1
    assert 1 <= len(workers) <= 2


def test_workers_that_died_idle_fail_no_task():
    dead = [pool._Process(heap_percent=1) for _ in range(3)]
    for worker in dead:
        worker.kill()
        worker._child.wait()
    pool._idle[os.getpid(), pool.Caller()._heap_percent] += dead
    assert pool.call(abs, -1) == 1
