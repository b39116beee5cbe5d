"""The map, on which one person is picked. A point is a person, so it never enters a report."""

import datetime as dt
from functools import partial

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from mia_core.base.arrays import Ints
from mia_core.base.i18n import _, current_language, number
from mia_core.report.common import style
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.report.common.terms import part_name
from mia_core.synthetic.explanations.people_map import Link, PeopleMap, Surroundings
from mia_core.tables.cells import spell
from mia_core.tables.parsing.times import write_times
from mia_core.tables.table import PARTS, Part, Study
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks
from mia_core.ui.widgets.form import Form

_LOOKS: dict[Part, tuple[str, str]] = {
    "members": (style.MEMBERS, "circle"),
    "holdout": (style.HOLDOUT, "square"),
    "synthetic": (style.AVATARS, "x"),
}
# In the order of `_named`.
_LINK_LOOKS: tuple[dict[str, object], ...] = (
    {"symbol": "star", "size": 24},
    {},
    {},
    {"symbol": "diamond-open", "size": 26},
)


def show_map(people: PeopleMap, blended: Ints | None = None) -> None:
    """``blended`` are the members who went into each avatar, if it was made here."""
    form = Form(state.workspace().form, "map")
    with st.container(border=True, key="map"):
        sentence_at = st.container()
        person, axes = _choices(form, people)
        near = people.around(person.part, person.row)
        links = _named(person, near)
        with sentence_at:
            blocks.callout(_statement(person, near), lead=True)
        sources = blended[person.row] if blended is not None and near.own_avatar else None
        for place, is_close in zip(st.columns(2), (False, True), strict=True):
            with place:
                title = _("Around this person") if is_close else _("Everyone")
                blocks.heading(title, "")
                key = f"map-{is_close}-{person.part}-{person.row}"
                st.plotly_chart(
                    _drawing(people, links, axes, sources, is_close=is_close),
                    key=key,
                    theme=None,
                    config=style.PLOTLY_CONFIG,
                    alt=title,
                    on_select=partial(_pick, key),
                    selection_mode="points",
                )
        _show_distances(near, has_holdout="holdout" in people.shown)
        _show_cells(people.study, links)
        blocks.note(
            _(
                "The map draws up to {shown} rows of each table, on two components. Distances "
                "also count the rows not drawn, and use ncp = {components}, so the nearest point "
                "may not look it.",
                shown=max(map(len, people.shown.values())),
                components=people.components,
            )
        )


def _choices(form: Form, people: PeopleMap) -> tuple[Link, list[int]]:
    group_at, person_at, *axes_at = st.columns(4)
    with group_at:
        groups = {part: part_name(part) for part in PARTS[:2] if part in people.shown}
        part = form.select(_("Group"), "group", groups)
    size = len(people.study.tables[part])
    form.values["map-person"] = min(form.values.get("map-person", 1), size)
    with person_at:
        row = form.number(_("Person number"), "person", 1, (1, size)) - 1
    names = {axis: _("Component {number}", number=axis + 1) for axis in range(people.axes)}
    labels, axes = (_("Across"), _("Upwards")), []
    for axis, (place, label) in enumerate(zip(axes_at, labels, strict=True)):
        with place:
            axes.append(form.select(label, f"axis-{axis}", names, default=axis))
    return Link(part, row, 0), axes


def _pick(key: str) -> None:
    for point in st.session_state[key].selection.points[:1]:
        place, row = map(int, str(np.ravel(point["customdata"])[0]).split())
        state.workspace().form.update({"map-group": PARTS[place], "map-person": row + 1})


def _named(person: Link, near: Surroundings) -> dict[str, Link]:
    links = {
        _("This person"): person,
        _("Nearest released row"): near.released,
        _("Nearest real neighbour"): near.real,
    }
    return links | ({_("Own avatar"): near.own_avatar} if near.own_avatar else {})


def _statement(person: Link, near: Surroundings) -> Statement:
    if near.released.distance < near.real.distance:
        text = _("A released row is nearer to this person than their nearest real neighbour is.")
    else:
        text = _("No released row is nearer to this person than their nearest real neighbour is.")
    if near.real.part == person.part:
        said = [_("Without a holdout, nothing shows whether outsiders are as near to the release.")]
    else:
        said = [
            _("There is a leak only if members are near the release more often than outsiders are.")
        ]
    if (own := near.own_avatar) and own.distance > near.released.distance:
        said.append(
            _(
                "The nearest row is someone else's avatar, so Hidden Rate counts this person as "
                "hidden."
            )
        )
    elif own:
        said.append(_("No row is nearer than their own avatar, which lowers Hidden Rate."))
    return Statement("info", text, " ".join(said))


def _drawing(
    people: PeopleMap,
    links: dict[str, Link],
    axes: list[int],
    sources: Ints | None,
    *,
    is_close: bool,
) -> go.Figure:
    x_title, y_title = (_("Component {number}", number=axis + 1) for axis in axes)
    figure = style.new_figure(x_title=x_title, y_title=y_title, height=440)
    ends = [people.coordinates(link.part, np.array([link.row]))[0, axes] for link in links.values()]
    reach = 1.6 * max(float(abs(np.array(ends) - ends[0]).max()), 0.05) if is_close else np.inf

    def add(name: str, part: Part, rows: Ints, marker: dict[str, object], *, listed: bool) -> None:
        points = people.coordinates(part, rows)[:, axes]
        is_inside = (abs(points - ends[0]) <= reach).all(axis=1)
        colour, symbol = _LOOKS[part]
        marker = {"color": colour, "symbol": symbol, "size": 8 if is_close else 5, **marker}
        figure.add_scatter(
            name=name,
            x=points[is_inside, 0],
            y=points[is_inside, 1],
            customdata=[f"{PARTS.index(part)} {row}" for row in rows[is_inside]],
            mode="markers",
            marker=marker,
            unselected_marker_opacity=marker.get("opacity", 1),
            # A released row is nobody, so a click goes to the nearest real person.
            hoverinfo="skip" if part == "synthetic" else "name",
            showlegend=listed,
        )

    for part, rows in people.shown.items():
        add(part_name(part), part, rows, {"opacity": 0.4}, listed=not is_close)
    if sources is not None and is_close:
        name = _("Its {k} neighbours", k=len(sources))
        add(name, "members", sources, {"symbol": "circle-open", "size": 14}, listed=True)
    for end in ends[1:]:
        x, y = np.array([ends[0], end]).T
        line = {"color": style.INK, "width": 2}
        figure.add_scatter(x=x, y=y, mode="lines", line=line, showlegend=False, hoverinfo="skip")
    for (name, link), look in zip(links.items(), _LINK_LOOKS, strict=False):
        marker = {"size": 16, "line": {"color": style.INK, "width": 2}, **look}
        add(name, link.part, np.array([link.row]), marker, listed=is_close)
    if is_close:
        x, y = ([centre - reach, centre + reach] for centre in ends[0])
        figure.update_layout(xaxis_range=x, yaxis_range=y)
    legend = {"y": -0.2, "yanchor": "top", "itemsizing": "trace" if is_close else "constant"}
    return figure.update_layout(
        dragmode=False, clickmode="event+select", font_size=15, legend=legend
    )


def _show_distances(near: Surroundings, *, has_holdout: bool) -> None:
    real = (
        _("To the nearest member") if near.real.part == "members" else _("To the nearest outsider")
    )
    figures = {
        _("To the nearest released row"): near.released.distance,
        real: near.real.distance,
        _("Their ratio: the normalised distance") if has_holdout else _("Their ratio"): near.ratio,
    }
    if near.own_avatar:
        figures[_("To their own avatar")] = near.own_avatar.distance
    for place, (name, value) in zip(st.columns(len(figures)), figures.items(), strict=True):
        with place:
            blocks.figure("–" if value is None else number(value, 2), name)
    if has_holdout:
        blocks.note(_("As in the protection rate, the larger group is cut to the other's size."))


def _show_cells(study: Study, links: dict[str, Link]) -> None:
    # A click is seen by one run, so any other step, or another page, hides the values again.
    is_fictional = state.workspace().demo_data == "fictional"
    if not (is_fictional or st.button(_("Show their values (personal data)"), key="map-cells")):
        return
    rows = tuple(
        (name, *(_cell(study, name, link) for link in links.values()))
        for name in study.tables["members"].columns
    )
    blocks.table(TextTable((_("Column"), *links), rows))
    if not is_fictional:
        st.button(_("Hide them"), key="map-hide")


def _cell(study: Study, name: str, link: Link) -> str:
    """Return a value as it was compared, which may be coarser than in its file."""
    value = study.tables[link.part].columns[name][link.row]
    if isinstance(value, np.integer):
        return study.levels[study.source(name)][int(value)].as_py() or "–"
    if np.isnan(value):
        return "–"
    if study.is_date(name):
        return spell(dt.datetime(1970, 1, 1) + dt.timedelta(seconds=float(value)))
    if any(column.name == name and column.reason == "times" for column in study.columns):
        return str(write_times(np.array([value]))[0])
    return f"{value:.10g}".replace(".", "," if current_language() == "fr" else ".")
