"""The figures and curves of a release at one value of ``ncp``."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar

from mia_core.base.findings import Finding
from mia_core.base.options import Ncp
from mia_core.evidence.auc import Rate
from mia_core.evidence.roc import Roc
from mia_core.evidence.shareable.histogram import Histograms
from mia_core.synthetic.metrics.closeness import Closeness

Variant: TypeAlias = Literal["normalised", "raw"]
VARIANTS: tuple[Variant, ...] = ("normalised", "raw")
T = TypeVar("T")


@dataclass(frozen=True)
class ByVariant(Generic[T]):
    raw: T
    normalised: T

    def __getitem__(self, variant: Variant) -> T:
        return self.raw if variant == "raw" else self.normalised


@dataclass(frozen=True)
class Curves:
    roc: Roc
    histograms: Histograms


@dataclass(frozen=True)
class View:
    """All that depends on ``ncp``. What needs a holdout, or paired rows, is None without."""

    ncp: Ncp
    components: int
    variance_kept: float
    mia: ByVariant[Rate] | None
    curves: ByVariant[Curves] | None
    hidden_rate: float | None
    local_cloaking: float | None
    # A quick audit leaves these three out.
    pooled_mia: ByVariant[Rate] | None = None
    synthetic_closeness: Closeness | None = None
    holdout_closeness: Closeness | None = None
    findings: tuple[Finding, ...] = ()
