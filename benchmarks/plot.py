"""Draws hetc's speed over the best peer's as an SVG: a row for a program, a panel for a kind."""

import dataclasses
import math
from collections.abc import Iterator

ROW, TOP, LEFT, PANEL, GAP = 18, 56, 290, 280, 36
TICKS = [0.5, 1, 2, 4, 8, 16, 32]
COLOURS = {"small": "#d95f02", "large": "#1b6ca8"}


@dataclasses.dataclass(frozen=True)
class Point:
    family: str
    program: str
    kind: str
    size: str
    speedup: float


def _text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" font-weight="{weight}">{words}</text>'


def _mark(x: float, y: float, size: str) -> str:
    fill = COLOURS[size] if size == "large" else "none"
    return (f'<circle cx="{x:.1f}" cy="{y}" r="4" fill="{fill}" stroke="{COLOURS[size]}" '
            'stroke-width="1.5"/>')


def _offset(speedup: float) -> float:
    """Values beyond the axis are drawn at its end."""
    shown = min(max(speedup, TICKS[0]), TICKS[-1])
    return PANEL * math.log(shown / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])


def _row_labels(rows: list[tuple[str, str]], width: int) -> Iterator[str]:
    families = list(dict.fromkeys(family for family, _ in rows))
    for index, (family, program) in enumerate(rows):
        y = TOP + index * ROW
        if families.index(family) % 2 == 0:
            yield f'<rect y="{y}" width="{width}" height="{ROW}" fill="#f2f2f2"/>'
        if index == 0 or rows[index - 1][0] != family:
            yield _text(6, y + 13, family, weight="bold")
        yield _text(LEFT - 12, y + 13, program, "end")


def _panel(left: int, points: list[Point], rows: list[tuple[str, str]]) -> Iterator[str]:
    bottom = TOP + len(rows) * ROW
    yield _text(left + PANEL / 2, TOP - 10, f"-f{points[0].kind}", "middle", "bold")
    for tick in TICKS:
        x = left + _offset(tick)
        yield f'<path d="M{x:.1f} {TOP}V{bottom}" stroke="{"#333" if tick == 1 else "#ccc"}"/>'
        yield _text(x, bottom + 16, f"{tick}×", "middle")
    for point in points:
        y = TOP + (rows.index((point.family, point.program)) + 0.5) * ROW
        yield _mark(left + _offset(point.speedup), y, point.size)


def plot(points: list[Point]) -> str:
    rows = list(dict.fromkeys((point.family, point.program) for point in points))
    kinds = sorted({point.kind for point in points})
    width, height = LEFT + len(kinds) * (PANEL + GAP), TOP + len(rows) * ROW + 26
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(6, 20, "hetc's speed over that of the fastest peer", weight="bold"),
        *_row_labels(rows, width),
    ]
    for index, size in enumerate(COLOURS):
        parts += [_mark(12 + 70 * index, 38, size), _text(22 + 70 * index, 42, size)]
    for index, kind in enumerate(kinds):
        shown = [point for point in points if point.kind == kind]
        parts += _panel(LEFT + index * (PANEL + GAP), shown, rows)
    return "\n".join([*parts, "</svg>", ""])
