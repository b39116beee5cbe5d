"""From what the user gives to an auditor. The texts are checked before any model is loaded."""

import os
from typing import TYPE_CHECKING

from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent
from mia_core.models.language import require_extra
from mia_core.models.language.text_sets import pool_texts
from mia_core.texts.corpus import Corpus

if TYPE_CHECKING:
    from mia_core.models.language.auditor import LanguageAuditor


def open_language_model(
    model: str | os.PathLike[str],
    reference: str | os.PathLike[str] | None,
    members: Corpus,
    holdout: Corpus,
    seed: int,
    progress: Progress = silent,
) -> "LanguageAuditor":
    sets = pool_texts(members, holdout)
    require_extra()
    progress(0, _("Loading the model"))
    from mia_core.models.language.auditor import LanguageAuditor
    from mia_core.models.language.loading import load_causal

    audited = load_causal(model)
    earlier = None if reference is None else load_causal(reference)
    return LanguageAuditor(audited, earlier, sets, seed, progress)
