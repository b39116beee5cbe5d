"""The compiled loops of `tree.py`.

A point is a row of ``axes`` coordinates, then a code and a weight for each of its `Levels`. Points
go ``LANES`` at a time through vector instructions, in float32: the queries of a packet against a
box, or those of a leaf against a query. That only makes a shortlist, with a proven margin. What
the margin cannot settle is measured in float64, so every answer is exact.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.space.compiling import compiled, inlined

LANES = 64
# A node's row in `links`: its first point, one past its last, its left child or 0, and the column
# that it cuts or, for a leaf, its place among the leaves. A leaf of more than LANES points is a
# pile of equal ones.
START, END, LEFT, PLACE = 0, 1, 2, 3
_SAMPLE = 32


class Parts(NamedTuple):
    points: Floats
    axes: int
    # The order of the columns in `leaves` and `boxes`, and after how many a leaf may be given up.
    columns: Ints
    early: int
    # The points of each node are a run of these rows.
    order: Ints
    links: Ints
    cuts: Floats
    leaves: Array
    boxes: Array


@compiled
def partition(points: Floats, axes: int, order: Ints, most: int, links: Ints, cuts: Floats) -> int:
    """Cut each node of over ``most`` points at the mean of its widest column. Return the number of
    nodes, or 0 if ``links`` has no room for them. Equal points keep their order."""
    links[0, START], links[0, END], nodes, pending = 0, len(order), 1, [0]
    spare, moments = np.empty(len(order), np.int64), np.empty((2, points.shape[1]))
    while pending:
        node = pending.pop()
        start, end = links[node, START], links[node, END]
        rows, column, cut = order[start:end], -1, 0.0
        if len(rows) > most:
            column, cut = _widest(points, axes, rows, len(rows) // _SAMPLE, moments)
            if column < 0:
                column, cut = _widest(points, axes, rows, 1, moments)
        left = right = 0
        for place in range(len(rows) if column >= 0 else 0):
            row = rows[place]
            # Writing to both sides is faster than a branch that cannot be predicted.
            rows[left], spare[right], is_left = row, row, points[row, column] <= cut
            left, right = left + is_left, right + 1 - is_left
        for place in range(right):
            rows[left + place] = spare[place]
        if column < 0:
            links[node, LEFT] = 0
        elif nodes + 2 > len(links):
            return 0
        else:
            links[node, LEFT], links[node, PLACE], cuts[node] = nodes, column, cut
            links[nodes, START], links[nodes, END] = start, start + left
            links[nodes + 1, START], links[nodes + 1, END] = start + left, end
            pending.append(nodes + 1)
            pending.append(nodes)
            nodes += 2
    return nodes


@inlined
def _widest(points: Floats, axes: int, rows: Ints, step: int, moments: Floats) -> tuple[int, float]:
    """Return the column that varies most among these rows, or -1, and a cut that parts them."""
    width, first, count = points.shape[1], rows[0], 0
    for column in range(width):
        moments[0, column] = moments[1, column] = 0
    for place in range(0, len(rows), step):
        row, count = rows[place], count + 1
        for column in range(width):
            gap = points[row, column] - points[first, column]
            moments[0, column] += gap
            moments[1, column] += gap * gap
    best, widest = -1, 0.0
    for column in range(width):
        spread = moments[1, column] - moments[0, column] ** 2 / count
        if column >= axes:
            is_code = (column - axes) % 2 == 0 and spread > 0
            spread = count * abs(points[first, column + 1]) + 1e-300 if is_code else 0.0
        if spread > widest:
            best, widest = column, spread
    low, high = np.inf, -np.inf
    for place in range(0, len(rows), step):
        low, high = min(low, points[rows[place], best]), max(high, points[rows[place], best])
    cut = points[first, best] + moments[0, best] / count
    return best, cut if low <= cut < high else low


@compiled
def fill(tree: Parts, nodes: Ints) -> None:
    """Write these nodes' lowest and highest values, and a leaf's points. Children come first."""
    points, columns, leaves, boxes = tree.points, tree.columns, tree.leaves, tree.boxes
    gathered = np.empty((LANES, len(columns)), np.float32)
    for node in nodes:
        start, end, left, leaf = _links(tree, node)
        low, high = boxes[node, 0], boxes[node, 1]
        if left:
            for column in range(len(columns)):
                low[column] = min(boxes[left, 0, column], boxes[left + 1, 0, column])
                high[column] = max(boxes[left, 1, column], boxes[left + 1, 1, column])
            continue
        # A short loop lets the processor wait for many rows at once.
        for lane in range(LANES):
            row = np.uint64(tree.order[min(start + lane, end - 1)])
            for column in range(len(columns)):
                gathered[lane, column] = points[row, column]
        for column in range(len(columns)):
            source = np.uint64(columns[column])
            least = most = gathered[0, source]
            for lane in range(LANES):
                value = leaves[leaf, column, lane] = gathered[lane, source]
                least, most = min(least, value), max(most, value)
            low[column], high[column] = least, most


@compiled
def nearest(tree: Parts, queries: Floats, asked: Ints, squares: Floats, rows: Ints) -> None:
    """Fill the lists of the ``asked`` queries. Of equal distances, the lower row comes first."""
    packet, singles, margins, limits, lanes, stack = _scratch(tree)
    k, stretch = squares.shape[1], np.float32(1 + 3 * _error(tree))
    # For each query of a packet: its own leaf, its k least float32 squares, largest first, and its
    # shortlist, which is measured when it is full and at the end.
    homes, least = np.empty(LANES, np.int64), np.zeros((LANES, k + 1), np.float32)
    lengths, room = np.zeros(LANES, np.int64), 4 * k + LANES
    listed, rough = np.empty((LANES, room), np.int64), np.empty((LANES, room), np.float32)

    def measure(lane: int, query: int) -> None:
        for entry in range(lengths[lane]):
            if not rough[lane, entry] > limits[lane]:
                row = tree.order[listed[lane, entry]]
                _insert(squares[query], rows[query], _square(tree, row, queries, query), row)
        lengths[lane] = 0

    for first in range(0, len(asked), LANES):
        count = _pack(tree, queries, asked[first : first + LANES], packet, singles, margins)
        # Each query starts at its own leaf, and the whole packet then walks down from the root.
        size, is_home = _push(stack, 0, 0, _lowest(count)), True
        for lane in range(count):
            node, limits[lane], least[lane, :k] = 0, np.inf, np.inf
            while tree.links[node, LEFT]:
                node = tree.links[node, LEFT] + _side(tree, node, queries, asked[first + lane])
            homes[lane], size = node, _push(stack, size, node, 1 << lane)
        while size:
            size -= 1
            node, mask, is_home = stack[size, 0], stack[size, 1], is_home and size > 0
            if not is_home:
                _to_box(packet, 0, tree.boxes, node, tree.axes, lanes, 0, 0)
                mask &= _within(lanes, limits)
            start, end, left, leaf = _links(tree, node)
            if mask and left:
                side = _side(tree, node, queries, asked[first + count // 2])
                size = _push(stack, size, left + 1 - side, mask)
                size, mask = _push(stack, size, left + side, mask), 0
            while mask:
                lane, mask = _first(mask), mask & (mask - 1)
                limit = limits[lane]
                if (homes[lane] == node and not is_home) or not _to_point(
                    tree.leaves, leaf, singles, lane, tree.axes, lanes, tree.early, limit
                ):
                    continue
                hits, step = _within(lanes, limit) & _lowest(end - start), -1
                while hits:
                    is_crowded = _ones(hits) > k + 2
                    if end - start > LANES:
                        step, square = step + 1, lanes[0]
                        hits *= step + 1 < min(k, end - start)
                    else:
                        step = _least(lanes, hits) if is_crowded else _first(hits)
                        hits, square = hits & ~(1 << step), lanes[step]
                    if lengths[lane] == room:
                        measure(lane, asked[first + lane])
                    listed[lane, lengths[lane]], rough[lane, lengths[lane]] = start + step, square
                    lengths[lane] += 1
                    for slot in range(k):
                        least[lane, slot] = max(
                            min(least[lane, slot], square), least[lane, slot + 1]
                        )
                    limits[lane] = limit = least[lane, 0] * stretch + np.float32(3) * margins[lane]
                    if is_crowded:
                        hits &= _within(lanes, limit)
        for lane in range(count):
            measure(lane, asked[first + lane])


@compiled
def count(
    tree: Parts, queries: Floats, asked: Ints, squares: Floats, cap: int, found: Ints
) -> None:
    """Count the points within each squared radius. A count stops once it reaches ``cap``."""
    packet, singles, margins, outer, lanes, stack = _scratch(tree)
    inner, counts = np.zeros(LANES, np.float32), np.empty(LANES, np.int64)
    for first in range(0, len(asked), LANES):
        count = _pack(tree, queries, asked[first : first + LANES], packet, singles, margins)
        for lane in range(count):
            square, counts[lane] = squares[asked[first + lane]], 0
            inner[lane] = min(square * (1 - _error(tree)) - margins[lane], 1e38)
            outer[lane] = square * (1 + _error(tree)) + margins[lane]
        size, unfinished = _push(stack, 0, 0, _lowest(count)), -1
        while size:
            size -= 1
            node, mask = stack[size, 0], stack[size, 1] & unfinished
            _to_box(packet, 0, tree.boxes, node, tree.axes, lanes, 0, 0)
            if not (mask := mask & _within(lanes, outer)):
                continue
            start, end, left, leaf = _links(tree, node)
            _to_corner(packet, 0, tree.boxes, node, tree.axes, lanes, 0, 0)
            whole = mask & ~_beyond(lanes, inner)
            if left and mask != whole:
                side, mask = _side(tree, node, queries, asked[first + count // 2]), mask & ~whole
                size = _push(stack, size, left + 1 - side, mask)
                size, mask = _push(stack, size, left + side, mask), whole
            valid, each = (_lowest(end - start), 1) if end - start <= LANES else (1, end - start)
            while mask:
                lane, mask = _first(mask), mask & (mask - 1)
                query = asked[first + lane]
                if whole >> lane & 1:
                    counts[lane] += end - start
                elif _to_point(
                    tree.leaves, leaf, singles, lane, tree.axes, lanes, tree.early, outer[lane]
                ):
                    sure = ~_beyond(lanes, inner[lane]) & valid
                    unsure = _within(lanes, outer[lane]) & valid & ~sure
                    counts[lane] += each * _ones(sure)
                    while unsure:
                        row, unsure = tree.order[start + _first(unsure)], unsure & (unsure - 1)
                        counts[lane] += each * (
                            _square(tree, row, queries, query) <= squares[query]
                        )
                unfinished &= ~((counts[lane] >= cap) << lane)
        for lane in range(count):
            found[asked[first + lane]] = min(counts[lane], cap)


@inlined
def _links(tree: Parts, node: int) -> tuple[int, int, int, int]:
    links, at = tree.links, np.uint64(node)
    return links[at, START], links[at, END], links[at, LEFT], links[at, PLACE]


@inlined
def _push(stack: Ints, size: int, node: int, mask: int) -> int:
    stack[size, 0], stack[size, 1] = node, mask
    return size + 1


@inlined
def _side(tree: Parts, node: int, queries: Floats, query: int) -> int:
    return int(queries[query, tree.links[node, PLACE]] > tree.cuts[node])


@inlined
def _insert(squares: Floats, rows: Ints, square: float, row: int) -> None:
    slot, one = np.uint64(len(rows) - 1), np.uint64(1)
    if (square, row) < (squares[slot], rows[slot]):
        while slot and (square, row) < (squares[slot - one], rows[slot - one]):
            squares[slot], rows[slot] = squares[slot - one], rows[slot - one]
            slot -= one
        squares[slot], rows[slot] = square, row


@inlined
def _scratch(tree: Parts) -> tuple[Array, Array, Array, Array, Array, Ints]:
    """Return room for a packet, by column and by row, for three vectors, and for a stack."""
    width, vectors = len(tree.columns), np.zeros((3, LANES), np.float32)
    packet, singles = (
        np.zeros((1, width, LANES), np.float32),
        np.zeros((LANES, 1, width), np.float32),
    )
    stack = np.empty((len(tree.links) + LANES + 2, 2), np.int64)
    return packet, singles, vectors[0], vectors[1], vectors[2], stack


@inlined
def _pack(
    tree: Parts, queries: Floats, asked: Ints, packet: Array, singles: Array, margins: Array
) -> int:
    """Write these queries by column and by row, each with its margin. Return how many they are.

    Rounding to float32 moves a distance d by at most e(2|q| + d), for e = 2^-24. Its square then
    moves by under d²/10⁴ + 4·10⁴e²|q|². A weight of -1 can cancel out, and adds a few e.
    """
    for lane in range(len(asked)):
        norm = 0.0
        for column in range(len(tree.columns)):
            value = queries[asked[lane], tree.columns[column]]
            packet[0, column, lane] = singles[lane, 0, column] = value
            norm += value * value if column < tree.axes else 0.0
        margins[lane] = 4e-10 * norm + 1e-6 * (len(tree.columns) - tree.axes) + 1e-30
    return len(asked)


@inlined
def _error(tree: Parts) -> float:
    """Return the share by which a float32 square can be off, beside its query's margin."""
    return float(2e-4 + 2e-7 * len(tree.columns))


@inlined
def _square(tree: Parts, row: Any, queries: Floats, query: Any) -> float:
    # Two sums run side by side, and always in the same order.
    even, odd, points, axes = 0.0, 0.0, tree.points, tree.axes
    query, row, one = np.uint64(query), np.uint64(row), np.uint64(1)
    for pair in range(axes >> 1):
        at = np.uint64(2 * pair)
        even += (queries[query, at] - points[row, at]) ** 2
        odd += (queries[query, at + one] - points[row, at + one]) ** 2
    if axes & 1:
        even += (queries[query, axes - 1] - points[row, axes - 1]) ** 2
    for code in range(axes, points.shape[1], 2):
        if queries[query, code] != points[row, code]:
            odd += queries[query, code + 1] + points[row, code + 1]
    return max(even + odd, 0.0)


@inlined
def _lowest(count: int) -> int:
    return -1 if count >= LANES else (1 << count) - 1


# --- Vector instructions. Numba would keep the lanes in memory, so these are written for LLVM,
# which fits them to any processor. A mask has one bit for each lane.

_INT, _MASK = ir.IntType(32), ir.IntType(LANES)
_FLOATS, _INTS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(_INT, LANES)


class _Writer:
    """Writes one instruction, whose ``arguments`` are numbers and arrays."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Any) -> None:
        self.builder = builder
        self.arguments = [
            context.make_array(kind)(context, builder, value)
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]

    def place(self, array: Any, index: Any = None) -> Any:
        vectors = self.builder.bitcast(array.data, _FLOATS.as_pointer())
        return vectors if index is None else self.builder.gep(vectors, [index])

    def vector(self, source: Any, index: Any = None) -> Any:
        """Return the lanes of an array, or one number in every lane."""
        if not isinstance(source, ir.Value):
            return self.builder.load(self.place(source, index), align=4)
        one = self.builder.insert_element(_FLOATS(ir.Undefined), source, _INT(0))
        return self.builder.shuffle_vector(one, one, _INTS(None))

    def pick(self, test: str, a: Any, b: Any) -> Any:
        return self.builder.select(self.builder.fcmp_ordered(test, a, b), a, b)

    def least_bits(self, lanes: Any) -> Any:
        """Squares sort as their bits do."""
        name, kind = f"llvm.vector.reduce.smin.v{LANES}i32", ir.FunctionType(_INT, [_INTS])
        least = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(least, [self.builder.bitcast(lanes, _INTS)])


def _instruction(result: Any, write: Callable[..., Any]) -> Any:
    def typed(_context: Any, *kinds: Any) -> Any:
        def code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            parts = cgutils.unpack_tuple(builder, values[0])
            writer = _Writer(context, builder, result(*kinds), parts)
            return write(writer, builder, *writer.arguments)

        return result(types.StarArgTuple.from_types(kinds)), code

    return intrinsic(typed)


def _squares(
    kind: str,
    writer: _Writer,
    b: Any,
    blocks: Any,
    block: Any,
    targets: Any,
    target: Any,
    *rest: Any,
) -> Any:
    """Write to ``out`` the squared distances from the lanes of a block to a target: a point, or a
    box at its nearest or its farthest. Return whether they were written: those to a point are not,
    if all are past the ``limit`` after the ``early`` axes."""
    (axes, out, early, limit), whole = rest, block.type
    width, ends = b.extract_value(blocks.shape, 1), 1 if kind == "point" else 2
    total, done = cgutils.alloca_once_value(b, _FLOATS(None)), b.append_basic_block()
    is_written = cgutils.alloca_once_value(b, cgutils.false_bit)

    def read(column: Any) -> list[Any]:
        """Return the lanes, and the target's lowest and highest values."""
        lines = [b.add(b.mul(target, whole(ends)), whole(end)) for end in (0, ends - 1)]
        cells = [b.gep(targets.data, [b.add(b.mul(line, width), column)]) for line in lines]
        own = writer.vector(blocks, b.add(b.mul(block, width), column))
        return [own, *(writer.vector(b.load(cell)) for cell in cells)]

    def add(term: Any) -> None:
        b.store(b.fadd(b.load(total), term, flags=["contract"]), total)

    def add_axes(start: Any, stop: Any) -> None:
        with cgutils.for_range(b, stop, start) as loop:
            own, low, high = read(loop.index)
            if kind == "corner":
                gap = writer.pick(">", b.fsub(own, low), b.fsub(high, own))
            else:
                closest = (
                    low if kind == "point" else writer.pick("<", high, writer.pick(">", low, own))
                )
                gap = b.fsub(closest, own)
            add(b.fmul(gap, gap, flags=["contract"]))

    add_axes(whole(0), early)
    if kind == "point":
        is_past = b.icmp_signed(">", writer.least_bits(b.load(total)), b.bitcast(limit, _INT))
        with b.if_then(is_past):
            b.branch(done)
    add_axes(early, axes)
    with cgutils.for_range_slice(b, axes, width, whole(2)) as (column, _count):
        (own, *codes), (weight, *weights) = read(column), read(b.add(column, whole(1)))
        tests = zip(("<", ">") if kind == "box" else ("!=", "!="), codes, strict=True)
        differs = b.or_(*(b.fcmp_ordered(test, own, code) for test, code in tests))
        add(b.select(differs, b.fadd(weight, weights[kind == "corner"]), _FLOATS(None)))
    b.store(b.load(total), writer.place(out), align=4)
    b.store(cgutils.true_bit, is_written)
    b.branch(done)
    b.position_at_end(done)
    return b.load(is_written)


def _passing(test: str, writer: _Writer, b: Any, lanes: Any, limits: Any) -> Any:
    """Return the mask of the lanes that pass, against one limit or one each. An overflow passes."""
    return b.bitcast(b.fcmp_unordered(test, writer.vector(lanes), writer.vector(limits)), _MASK)


def _least_lane(writer: _Writer, b: Any, lanes: Any, mask: Any) -> Any:
    """Return a lane of the mask that is about the least: the last bits give way to its number."""
    bits = b.and_(b.bitcast(writer.vector(lanes), _INTS), _INTS([2**31 - LANES] * LANES))
    is_set = b.bitcast(mask, ir.VectorType(ir.IntType(1), LANES))
    keys = b.select(is_set, b.or_(bits, _INTS([*range(LANES)])), _INTS([2**31 - 1] * LANES))
    return b.zext(b.and_(writer.least_bits(keys), _INT(LANES - 1)), _MASK)


_to_point, _to_box, _to_corner = (
    _instruction(types.boolean, partial(_squares, kind)) for kind in ("point", "box", "corner")
)
_within, _beyond = (_instruction(types.int64, partial(_passing, test)) for test in ("<=", ">"))
_least = _instruction(types.int64, _least_lane)
_first = _instruction(types.int64, lambda _writer, b, mask: b.cttz(mask, cgutils.true_bit))
_ones = _instruction(types.int64, lambda _writer, b, mask: b.ctpop(mask))
