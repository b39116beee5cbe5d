"""In words: how each released column was tested, and what the user declared."""

from collections import Counter
from collections.abc import Sequence

from mia_core.base.i18n import _
from mia_core.report.common.blocks import TextTable
from mia_core.tables.table import Coverage, State


def state_names() -> dict[State, str]:
    return {
        "attacked": _("Compared"),
        "searched": _("Searched"),
        "harmless": _("Harmless"),
        "declared": _("Declared"),
        "untested": _("Untested"),
    }


def coverage_sentence(coverage: Sequence[Coverage]) -> str:
    counts = Counter(entry.state for entry in coverage)
    # Unlike the state of one column, these take a plural in French.
    tallies: dict[State, str] = {
        "attacked": _("compared: {count}", count=counts["attacked"]),
        "searched": _("searched: {count}", count=counts["searched"]),
        "harmless": _("harmless: {count}", count=counts["harmless"]),
        "declared": _("declared: {count}", count=counts["declared"]),
        "untested": _("untested: {count}", count=counts["untested"]),
    }
    parts = (text for state, text in tallies.items() if counts[state] or state == "untested")
    return _(
        "Columns of the release: {count} ({states}).", count=len(coverage), states=", ".join(parts)
    )


def states_note() -> str:
    return _(
        "Compared: set against a real column, in every test that was run. Searched: only "
        "checked for what one member alone holds, as every column is. Harmless: constant,"
        " empty or a row counter. Declared: taken on your word. A pass needs none "
        "untested."
    )


def partial_rate(coverage: Sequence[Coverage]) -> str:
    """Stands in for the protection rate when a column is untested."""
    return _(
        "There is no protection rate for the whole release: some of its columns are untested "
        "({untested} of {count}).",
        untested=sum(entry.state == "untested" for entry in coverage),
        count=len(coverage),
    )


def partial_figure(figure: str) -> str:
    return _("{figure}, on the matched columns only", figure=figure)


def coverage_table(coverage: Sequence[Coverage], *, brief: bool = False) -> TextTable:
    """The untested first. ``brief`` gives one row to all that were attacked just as they are."""
    names = state_names()
    plain = [e.column for e in coverage if brief and is_plain(e)]
    rows = [
        (e.column, e.real or "–", names[e.state], _how(e))
        for e in sorted(coverage, key=lambda entry: entry.state != "untested")
        if not (brief and is_plain(e))
    ]
    if plain:
        rows.append((", ".join(plain), _("The same"), names["attacked"], _("Same header")))
    return TextTable((_("Released column"), _("Real column"), _("State"), _("How")), tuple(rows))


def is_plain(entry: Coverage) -> bool:
    """Attacked under the real header, with no change."""
    return (entry.state, entry.matched_by, entry.changes) == ("attacked", "name", ())


def _how(entry: Coverage) -> str:
    words = {
        "name": _("same header"),
        "similar_name": _("similar header"),
        "content": _("matched by its values"),
        "position": _("matched by its place"),
        "indicators": _("one of a group of yes-or-no columns"),
        "person": _("the person's key"),
        "key": _("the key of a stay, or of another row"),
        "about_nobody": _("its table is about nobody"),
        "no_key": _("no key leads from its table to a person"),
        "few_rows": _("its table has too few rows"),
        "user": _("matched by you"),
        "sheet": _("another sheet of the workbook"),
        "gaps": _("gaps written as a value"),
        "intervals": _("real values put in its intervals"),
        "rounded": _("real values rounded like it"),
        "capped": _("real values capped like it"),
        "binned": _("real values put in its bins"),
        "rescaled": _("change of scale undone"),
        "ranked": _("compared by rank"),
        "respelt": _("levels spelt otherwise"),
        "grouped": _("real levels grouped like its own"),
        "relabelled": _("other codes translated"),
        "as_text": _("compared as text"),
        "identifier": _("an identifier, which may be a real one in disguise"),
        "other_words": _("its words are not those of the real texts"),
        "unread_cells": _("text among its values could not be compared"),
        "constant": _("the same value in every row"),
        "empty": _("empty"),
        "counter": _("it numbers the rows"),
        "made_up": _("declared made up"),
        "link": _("link column, to be removed before release"),
        "no_match": _("no real column matches it for sure"),
        "match_refuted": _("another real column fits it clearly better"),
        "holdout_lacks": _("the holdout lacks it"),
        "other_codes": _("its codes could not be translated"),
        "other_type": _("its cells are of another type"),
        "left_out": _("its role leaves it out"),
        "not_identifier": _("a search cannot test such values"),
        "measurement": _("measurements written as text"),
        "rewritten": _("it looks like the members' own values, rewritten"),
    }
    codes = dict.fromkeys(filter(None, (entry.matched_by, *entry.changes, entry.reason)))
    text = ", ".join(words.get(code, code) for code in codes)
    return text[:1].upper() + text[1:] or "–"
