"""What is this, in five minutes?"""

import streamlit as st

from mia_core.base.i18n import _, number
from mia_core.demo.lesson import KNOWN_TO_A_NEIGHBOUR, neighbour_story, scenario_example
from mia_core.demo.scenarios import SCENARIOS
from mia_core.report.common.blocks import Statement
from mia_core.report.criteria import text
from mia_core.report.findings.criteria import criterion_name
from mia_core.report.release.charts import distance_histograms
from mia_core.synthetic.criteria.result import CRITERIA
from mia_core.ui.widgets import blocks, game


def show_story() -> None:
    story = neighbour_story()
    st.header(_("1. A neighbour with four facts"))
    st.markdown(
        _(
            "A hospital runs a study on HIV with {members} patients. It wants to share the data, "
            "so it publishes a synthetic version. The hospital and its patients are fictional.\n\n"
            "Someone knows four ordinary facts about the woman next door:",
            members=story.members,
        )
    )
    game.show_facts({name: story.patient[name].iloc[0] for name in KNOWN_TO_A_NEIGHBOUR})
    st.markdown(
        _(
            "He searches the release and finds a row that is strikingly like her. So rare a "
            "profile would hardly be there by chance. He concludes that she was in the study, "
            "and so **that she has HIV**. He needed no name, and no medical value.\n\n"
            "She is not a special case: these four facts single out {unique} of the {members} "
            "patients.",
            unique=story.unique_members,
            members=story.members,
        )
    )


def show_test() -> None:
    st.header(_("3. The audit plays the neighbour's part"))
    st.markdown(
        _(
            "It takes the **members**, whom the generator saw, and a **holdout** of similar "
            "people whom it did not see. For each person it measures the distance to the nearest "
            "synthetic row. If the release has only learnt what patients are like in general, the "
            "two groups are equally close to it. If the members are closer, it remembers them."
        )
    )


def show_three_releases() -> None:
    names = ("protected", "leaky", "copy")
    for column, name in zip(st.columns(len(names)), names, strict=True):
        example, title = scenario_example(name), _(SCENARIOS[name].title)
        view = example.view
        if view.mia and view.curves:
            with column, st.container(border=True, height="stretch"):
                rate = number(view.mia.normalised.protection)
                blocks.heading(title, _("Protection rate: {rate} out of 100", rate=rate))
                blocks.verdict_line(example.verdict)
                drawing = distance_histograms(view.curves.normalised.histograms, "normalised")
                drawing.update_layout(height=260, xaxis_title=_("Distance to the release"))
                blocks.chart(drawing, f"lesson-{name}", title)


def show_formulas() -> None:
    st.header(_("4. The formulas"))
    st.markdown(
        _(
            "Columns of all kinds are first turned into a few summary axes (factor analysis of "
            "mixed data). **ncp** is the number of axes kept. On them, *d* is a person's distance "
            "to the nearest synthetic row. The **raw** variant ranks people by *d*.\n\n"
            "An unusual person is far from everyone, member or not. The **normalised** variant "
            "allows for this: it divides by *b*, the distance to the nearest real person of the "
            "other group, once both groups are cut to the same size."
        )
    )
    st.latex(r"s = \frac{d}{b + 10^{-10}}")
    st.markdown(
        _(
            "The **AUC** is the chance that a random member has a lower score than a random "
            "outsider. It is 0.5 when the test does no better than a coin. The **protection "
            "rate** turns it into a mark out of 100."
        )
    )
    st.latex(
        r"\text{protection} = 100 \times \left(1 - 2\,\lvert \text{AUC} - \tfrac12 \rvert\right)"
    )


def show_criteria() -> None:
    st.header(_("5. Three more questions"))
    st.markdown(
        _(
            "European authorities judge anonymity on three criteria (WP29 Opinion 05/2014). The "
            "audit plays an attacker for each."
        )
    )
    blocks.bullets(f"{criterion_name(name)} – {text.story(name).attacker}" for name in CRITERIA)
    st.markdown(text.excess_note())


def show_limits() -> None:
    st.header(_("6. The limits"))
    st.markdown(
        _(
            "- **A good rate is not proof of anonymity.** It says that this attack could not "
            "tell members from outsiders. Another may succeed, today or later.\n"
            "- **It is an average.** A release that copies one member in twenty still scores "
            "about 95. That is why the verdict comes from the attacks, and not from the rate.\n"
            "- **It depends on ncp.** Look at the rate across all values, not at the best one.\n"
            "- **The holdout must be comparable.** People from another year or another site "
            "differ from the members anyway, and that looks like a leak.\n"
            "- **The normalised rate is a measurement, not an attack.** It uses the knowledge of "
            "who is a member, which no attacker has.\n"
            "- **The release is tested alone.** Outside data, or another release of the same "
            "people, can give away more."
        )
    )


st.title(_("Membership inference in five minutes"))
blocks.callout(
    Statement(
        "info",
        _("Sometimes the secret is simply that a person is in the data."),
        _("A membership inference attack (MIA) asks one question: was this person in it?"),
    ),
    lead=True,
)
with st.container(key="prose-story"):
    show_story()
    st.header(_("2. Play the attacker"))
    game.play()
    show_test()
show_three_releases()
with st.container(key="prose-detail"):
    show_formulas()
    show_criteria()
    show_limits()
