"""The kinds of setting: how each is read from text and written back."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Spec:
    label: str
    help: str = ""
    symbol: str = ""  # what the player shows beside a slider
    implies: Mapping[str, Any] = field(default_factory=dict)  # what must hold for this setting to matter

    @property
    def short_label(self) -> str:
        return self.label.partition(",")[0]

    def parse(self, raw: str) -> Any:
        """The value, or a ValueError that says what is allowed."""
        raise NotImplementedError

    def show(self, value: Any) -> str:
        return str(value)


@dataclass(frozen=True, kw_only=True)
class Choice(Spec):
    options: Mapping[str, str]

    def parse(self, raw: str) -> str:
        if raw.strip().lower() not in self.options:
            raise ValueError(f"one of {', '.join(self.options)}")
        return raw.strip().lower()


@dataclass(frozen=True, kw_only=True)
class Several(Spec):
    """Some of `options`, or whole numbers (such as columns) if there are none."""

    options: Mapping[str, str] | None = None

    def parse(self, raw: str) -> tuple[Any, ...]:
        parts = [part.strip() for part in raw.split(",") if part.strip()]
        if self.options is None:
            if len(parts) > 2000 or not all(re.fullmatch("[0-9]{1,4}", part) for part in parts):
                raise ValueError("whole numbers with commas between them")
            return tuple(sorted(set(map(int, parts))))
        if not set(parts) <= set(self.options):
            raise ValueError(f"some of {', '.join(self.options)}")
        return tuple(dict.fromkeys(parts))

    def show(self, value: Any) -> str:
        return ",".join(map(str, value))


@dataclass(frozen=True, kw_only=True)
class Number(Spec):
    low: float
    high: float
    step: float = 1  # a whole step makes a whole number
    log_from: float | None = None  # the slider is logarithmic from here up, after an exact `low`
    optional: bool = False  # whether it may be left unsaid

    def parse(self, raw: str) -> float | None:
        if self.optional and not raw:
            return None
        whole = self.step >= 1 and self.log_from is None
        # A comma marks the thousands of a whole number, and the decimals of any other.
        raw = re.sub(r",(?=\d{3}\b)", "", raw) if whole else raw.replace(",", ".")
        try:
            value = float(raw.replace("−", "-"))
        except ValueError:
            value = math.nan
        if not self.low <= value <= self.high or (whole and value % 1):
            raise ValueError(f"a {'whole ' * whole}number from {self.low:g} to {self.high:g}")
        return int(value) if whole else value

    def show(self, value: Any) -> str:
        return "" if value is None else repr(value).removesuffix(".0")

    def nearest_stop(self, value: float) -> float | None:
        return self.parse(str(min(self.stops, key=lambda stop: abs(stop - value))))

    @cached_property
    def stops(self) -> list[float]:
        if self.log_from is None:
            count = round((self.high - self.low) / self.step)
            return [round(self.low + k * self.step, 6) for k in range(count + 1)]
        within = (1, 1.1, 1.2, 1.3, 1.5, 1.7, 2, 2.2, 2.5, 2.7, 3, 3.5, 4, 4.5, 5, 5.5, 6, 7, 8, 9)
        values = (float(f"{digits}e{power}") for power in range(-9, 7) for digits in within)
        return sorted({self.low, *(value for value in values if self.log_from <= value <= self.high)})


@dataclass(frozen=True, kw_only=True)
class Code(Spec):
    """Text that the app wrote itself."""

    longest: int

    def parse(self, raw: str) -> str:
        if len(raw) > self.longest or not re.fullmatch(r"[\w.,~+-]*", raw, re.ASCII):
            raise ValueError("as the app wrote it")
        return raw


@dataclass(frozen=True, kw_only=True)
class Names(Spec):
    """Names that the app gives to things, such as panels, in order."""

    def parse(self, raw: str) -> tuple[str, ...]:
        if len(raw) > 200 or not re.fullmatch(r"[\w, ]*", raw, re.ASCII):
            raise ValueError("names with commas between them")
        return tuple(dict.fromkeys(re.findall(r"\w+", raw)))

    def show(self, value: Any) -> str:
        return ",".join(value)


@dataclass(frozen=True, kw_only=True)
class Query(Spec):
    """Other settings, put aside in the form of a link's query."""

    def parse(self, raw: str) -> str:
        if len(raw) > 20_000:
            raise ValueError("as the app wrote it")
        return raw
