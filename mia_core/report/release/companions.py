"""Hidden Rate's companion metrics, each against the vendor's advice."""

from dataclasses import dataclass

from mia_core.base.i18n import _, short_number
from mia_core.synthetic.metrics.closeness import ADVISED_DISTANCE, ADVISED_RATIO
from mia_core.synthetic.metrics.hidden_rate import ADVISED_CLOAKING
from mia_core.synthetic.metrics.view import View


@dataclass(frozen=True)
class Companion:
    name: str
    explanation: str
    value: float | None
    digits: int
    advised: float
    holdout: float | None = None

    @property
    def is_missed(self) -> bool:
        return self.value is not None and self.value <= self.advised

    @property
    def advice(self) -> str:
        if self.is_missed:
            return _("Target missed: above {value}", value=short_number(self.advised))
        return _("Target: above {value}", value=short_number(self.advised))


def companion_metrics(view: View) -> tuple[Companion, ...]:
    release, holdout = view.synthetic_closeness, view.holdout_closeness
    return (
        Companion(
            _("Local cloaking"),
            _("How many other avatars are as near to a typical member as their own."),
            view.local_cloaking,
            1,
            ADVISED_CLOAKING,
        ),
        Companion(
            _("Distance to closest"),
            _("How far a typical synthetic row is from the nearest member."),
            release.distance_to_closest if release else None,
            2,
            ADVISED_DISTANCE,
            holdout.distance_to_closest if holdout else None,
        ),
        Companion(
            _("Closest-distances ratio"),
            _("Near 0, a synthetic row points to one member; near 1, to several."),
            release.closest_distances_ratio if release else None,
            2,
            ADVISED_RATIO,
            holdout.closest_distances_ratio if holdout else None,
        ),
    )
