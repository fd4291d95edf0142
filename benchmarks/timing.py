"""Interleaved timing, and Markdown tables."""

import statistics
import time


def race(runners, seconds=1.5, at_least=3, at_most=25):
    """Median seconds of each runner. They take turns, so that a busy moment slows all alike."""
    times = {name: [] for name in runners}
    began = time.perf_counter()
    for turn in range(at_most):
        if turn >= at_least and time.perf_counter() - began > seconds:
            break
        for name, run in runners.items():
            time.sleep(0.02)  # lets the last runner's OpenMP threads stop spinning
            start = time.perf_counter()
            run()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(taken) for name, taken in times.items()}


def ms(seconds):
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def header(*names):
    print()
    row(*names)
    print("|" + "---|" * len(names))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
