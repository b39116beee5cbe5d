"""Draws the product's Plotly figures as SVG, as Plotly's own export would need a browser.

It knows only what those figures use: lines, bands, markers, bars, limits and the gauge.
"""

import math
import textwrap
from collections.abc import Iterator, Sequence
from html import escape, unescape
from typing import Any

import plotly.graph_objects as go

from mia_core.base.i18n import number, short_number
from mia_core.report.common import style
from mia_core.report.common.blocks import printable

_WIDTH, _HEIGHT, _GAUGE_HEIGHT = 400, 290, 170
_FONT, _LETTER = 13, 6.1
_DASHES = {
    "dot": "2 3",
    "dash": "7 4",
    "dashdot": "7 3 2 3",
    "longdash": "12 4",
    "longdashdot": "12 3 2 3",
}
_MARKS = {
    "diamond": "M0 -1.3L1.3 0 0 1.3 -1.3 0Z",
    "square": "M-1 -1H1V1H-1Z",
    "triangle-up": "M0 -1.2L1.2 1H-1.2Z",
}
_CIRCLE = "M-1 0A1 1 0 1 0 1 0A1 1 0 1 0 -1 0Z"


class _Axis:
    def __init__(self, axis: Any, values: Sequence[Any], start: float, end: float) -> None:
        self._start, self._end, self._is_log = start, end, axis.type == "log"
        self._names = list(dict.fromkeys(values)) if axis.type == "category" else []
        places = [self._place(value) for value in values]
        margin = 0.5 if self._names else 0.06 * (max(places) - min(places)) or 1
        lowest = 0 if min(places) == 0 and not self._names else min(places) - margin
        self._low, self._high = map(float, axis.range or (lowest, max(places) + margin))
        marks = self._names or axis.tickvals or _round_numbers(self._low, self._high)
        labels = axis.ticktext or [mark if self._names else short_number(mark) for mark in marks]
        self.ticks = [
            (self(mark), label)
            for mark, label in zip(marks, labels, strict=True)
            if self._low <= self._place(mark) <= self._high and axis.showticklabels is not False
        ]

    def __call__(self, value: Any) -> float:
        share = (self._place(value) - self._low) / (self._high - self._low)
        return float(self._start + share * (self._end - self._start))

    def _place(self, value: Any) -> float:
        if self._names:
            return self._names.index(value)
        return math.log10(max(value, 1e-9)) if self._is_log else float(value)


def to_svg(figure: go.Figure, font: str = "Libertinus Serif") -> str:
    is_gauge = figure.data[0].type == "indicator"
    body = "".join(_gauge(figure.data[0]) if is_gauge else _plot(figure))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} '
        f'{_GAUGE_HEIGHT if is_gauge else _HEIGHT}" font-family="{font}">{body}</svg>'
    )


def _gauge(indicator: Any) -> Iterator[str]:
    def point(value: float, radius: float) -> tuple[float, float]:
        angle = math.pi * value / 100
        return _WIDTH / 2 - radius * math.cos(angle), 155 - radius * math.sin(angle)

    def arc(low: float, high: float, colour: str, width: float) -> str:
        path = "M{} {}A112 112 0 0 1 {} {}".format(*point(low, 112), *point(high, 112))
        return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}"/>'

    dial = indicator.gauge
    yield arc(0, 100, dial.bgcolor, 34)
    yield from (arc(step.range[0], step.range[1], step.color, 34) for step in dial.steps)
    yield arc(0, indicator.value, dial.bar.color, 14)
    yield _line([point(dial.threshold.value, radius) for radius in (95, 129)], style.INK, 2)
    yield from (_text(*point(mark, 143), short_number(mark)) for mark in dial.axis.tickvals)
    yield _text(_WIDTH / 2, 130, number(indicator.value, 1), size=46)


def _plot(figure: go.Figure) -> Iterator[str]:
    layout, traces = figure.layout, [trace for trace in figure.data if len(trace.x)]
    named = [t for t in traces if t.name and t.showlegend is not False]
    left, top = 8.0, 10.0
    for trace in named:
        name = textwrap.shorten(unescape(trace.name), 200)[:52]
        if left > 8 and left + 30 + _LETTER * len(name) > _WIDTH:
            left, top = 8, top + 15
        yield _swatch(trace, left, top) + _text(left + 24, top, name, anchor="start")
        left += 34 + _LETTER * len(name)

    xs, ys = [x for t in traces for x in t.x], [y for t in traces for y in t.y]
    if traces[0].type == "bar":
        xs += [
            x + side * w / 2
            for t in traces
            for x, w in zip(t.x, t.width, strict=True)
            for side in (-1, 1)
        ]
        ys.append(0)
    left = 12 + _LETTER * max(map(len, ys)) if layout.yaxis.type == "category" else 58
    top, right, bottom = top + 16, _WIDTH - 18, _HEIGHT - 42
    x, y = _Axis(layout.xaxis, xs, left, right), _Axis(layout.yaxis, ys, bottom, top)
    for place, label in x.ticks:
        yield _line([(place, top), (place, bottom)], style.GRID) + _text(place, bottom + 12, label)
    for place, label in y.ticks:
        yield _line([(left, place), (right, place)], style.GRID)
        yield _text(left - 5, place, unescape(label), anchor="end")
    yield _text((left + right) / 2, _HEIGHT - 10, layout.xaxis.title.text)
    yield f'<g transform="rotate(-90)">{_text(-(top + bottom) / 2, 9, layout.yaxis.title.text)}</g>'

    for shape, label in zip(layout.shapes, layout.annotations, strict=True):
        is_level = shape.xref == "x domain"
        ends = (
            [(left, y(shape.y0)), (right, y(shape.y0))]
            if is_level
            else [(x(shape.x0), top), (x(shape.x0), bottom)]
        )
        yield _line(ends, style.MUTED, dash="dot")
        yield _text(ends[1][0] - 30 * is_level, ends[0][1] - 9, label.text)
    frame = (
        f'<rect x="{left}" y="{top - 6}" width="{right - left + 8}" height="{bottom - top + 7}"/>'
    )
    yield f'<clipPath id="frame">{frame}</clipPath><g clip-path="url(#frame)">'
    for trace in traces:
        yield from _bars(trace, x, y) if trace.type == "bar" else _scatter(trace, x, y)
    yield "</g>"


def _bars(trace: Any, x: _Axis, y: _Axis) -> Iterator[str]:
    for middle, height, width in zip(trace.x, trace.y, trace.width, strict=True):
        left = x(middle - width / 2)
        yield _box(trace, left, y(height), x(middle + width / 2) - left, y(0) - y(height))


def _box(trace: Any, left: float, top: float, width: float, height: float) -> str:
    # In print, a dashed outline stands in for the hatching that tells the two groups apart.
    dashes = "3 2" if trace.marker.pattern.shape else "none"
    return (
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{trace.marker.color}" '
        f'stroke="{trace.marker.line.color}" stroke-dasharray="{dashes}"/>'
    )


def _scatter(trace: Any, x: _Axis, y: _Axis) -> Iterator[str]:
    points = [(x(a), y(b)) for a, b in zip(trace.x, trace.y, strict=True)]
    if trace.fill:
        yield f'<polygon points="{_pairs(points)}" fill="{trace.fillcolor}"/>'
    if "lines" in trace.mode:
        yield _line(points, trace.line.color, 0.7 * trace.line.width + 0.3, trace.line.dash)
    for place, point in enumerate(points if "markers" in trace.mode else []):
        if errors := trace.error_x.array:
            ends = trace.x[place] - trace.error_x.arrayminus[place], trace.x[place] + errors[place]
            yield _line([(x(end), point[1]) for end in ends], style.MUTED, 1.5)
        yield _marker(trace, *point)
        if "text" in trace.mode:
            yield _text(point[0], point[1] - 11, trace.text[place])


def _marker(trace: Any, x: float, y: float) -> str:
    colour, radius = trace.marker.color or trace.line.color, 0.4 * (trace.marker.size or 6)
    paint = f'fill="{colour}"'
    if trace.marker.symbol == "circle-open":
        paint = f'fill="none" stroke="{colour}" stroke-width="0.2"'
    shape = _MARKS.get(trace.marker.symbol, _CIRCLE)
    return f'<path d="{shape}" transform="translate({x} {y}) scale({radius})" {paint}/>'


def _swatch(trace: Any, left: float, middle: float) -> str:
    if trace.type == "bar":
        return _box(trace, left + 6, middle - 6, 12, 12)
    if "lines" in trace.mode:
        return _line([(left, middle), (left + 20, middle)], trace.line.color, 2, trace.line.dash)
    return _marker(trace, left + 12, middle)


def _line(
    points: Sequence[tuple[float, float]], colour: str, width: float = 1, dash: str = ""
) -> str:
    return (
        f'<polyline points="{_pairs(points)}" fill="none" stroke="{colour}" '
        f'stroke-width="{width}" stroke-dasharray="{_DASHES.get(dash, "none")}"/>'
    )


def _pairs(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _text(
    x: float, y: float, text: str | None, *, anchor: str = "middle", size: int = _FONT
) -> str:
    return (
        f'<text x="{x}" y="{y + size / 3}" text-anchor="{anchor}" font-size="{size}" '
        f'fill="{style.INK}">{escape(printable(text or ""))}</text>'
    )


def _round_numbers(low: float, high: float) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(m * power for m in (1, 2, 5, 10, 20) if 6 * m * power >= high - low)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
