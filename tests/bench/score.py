"""Prints figures, and judges ratios against their targets."""

import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import median

missed: list[str] = []


@contextmanager
def benchmark(name: str, description: str | None) -> Iterator[None]:
    """Prints the heading. A benchmark that fails counts as missed, and the others still run."""
    print(f"\n{name}: {description}", flush=True)
    start, earlier = time.monotonic(), len(missed)
    try:
        yield
    except Exception:
        traceback.print_exc()
        missed.append("did not finish")
    missed[earlier:] = [f"{name}: {what}" for what in missed[earlier:]]
    print(f"  ({time.monotonic() - start:.0f} s)", flush=True)


def figure(what: str, samples: Sequence[float], unit: str) -> None:
    spread = f"({_number(min(samples))} to {_number(max(samples))})" if len(samples) > 1 else ""
    print(f"  {what:<58}{_number(median(samples)):>9} {unit:<9}{spread}".rstrip(), flush=True)


def ratios(ours: Sequence[float], theirs: Sequence[float]) -> list[float]:
    """The ratios of paired runs, which were made back to back and so had the same noise."""
    return [a / b for a, b in zip(ours, theirs, strict=True)]


def at_most(what: str, samples: Sequence[float], limit: float) -> None:
    _judge(what, median(samples), f"at most {limit:g}", median(samples) <= limit)


def at_least(what: str, samples: Sequence[float], limit: float) -> None:
    _judge(what, median(samples), f"at least {limit:g}", median(samples) >= limit)


def _judge(what: str, value: float, target: str, met: bool) -> None:
    print(f"  {what:<58}{_number(value):>9} {'met' if met else 'MISSED':<9}{target}", flush=True)
    if not met:
        missed.append(what)


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
