"""Plotly figures for a model's losses."""

import plotly.graph_objects as go

from mia_core.base.i18n import _
from mia_core.evidence.attack import AttackEvidence
from mia_core.evidence.shareable.histogram import Histograms
from mia_core.report.common.attacks import attack_name
from mia_core.report.common.charts import group_histograms, roc_curves


def loss_histograms(histograms: Histograms) -> go.Figure:
    return group_histograms(histograms, _("Loss (lower means surer)"))


def loss_curve(attack: AttackEvidence, holdout_rows: int) -> go.Figure:
    curves = {attack_name(attack.name): attack.roc}
    return roc_curves(curves, logarithmic=False, holdout_rows=holdout_rows)
