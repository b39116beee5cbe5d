"""The attacks on a model. Each way in computes the scores of those that it can."""

from mia_core.base.i18n import later
from mia_core.evidence.attack import AttackKind

# In the order of a report, which has the loss first.
MODEL_ATTACKS = (
    AttackKind(
        "loss",
        "losses",
        later("Loss"),
        later("Checks whether the model is unusually sure about the record."),
    ),
    AttackKind(
        "loss_prompts",
        "losses",
        later("Loss on the prompts"),
        later("The same, on what the user wrote in place of the assistant's replies."),
    ),
    AttackKind(
        "zlib", "losses", "zlib", later("Weighs the loss against how repetitive the text is.")
    ),
    AttackKind(
        "min_k", "tokens", "Min-K%", later("Looks only at the words that surprise the model most.")
    ),
    AttackKind(
        "min_k_plus",
        "tokens",
        "Min-K%++",
        later("The same, against what else the model could have written."),
    ),
    AttackKind(
        "reference",
        "reference",
        later("Reference"),
        later("Checks whether it is surer than a model that never saw the record."),
    ),
    AttackKind(
        "reference_mean",
        "reference",
        later("Reference, plain mean"),
        later("The same, where a few very well learnt words can decide."),
    ),
    AttackKind(
        "reference_prompts",
        "reference",
        later("Reference, on the prompts"),
        later("The same, on what the user wrote in place of the assistant's replies."),
    ),
    AttackKind(
        "reference_bare",
        "reference",
        later("Reference, without the template"),
        later("Compares the two models on the conversation's words alone."),
    ),
    AttackKind(
        "neighbour",
        "rewordings",
        later("Neighbour"),
        later("Checks whether the model prefers the exact text to small rewordings of it."),
    ),
    AttackKind(
        "lira",
        "shadows",
        "LiRA",
        later("Compares it with imitations (shadow models) trained with and without the record."),
    ),
    AttackKind(
        "lira_offline",
        "shadows",
        later("LiRA offline"),
        later("The same, with only the imitations that lack it."),
    ),
    AttackKind(
        "rmia",
        "shadows",
        "RMIA",
        later("Checks whether the record gains more over the imitations than other records do."),
    ),
)
CALIBRATED = {"reference", "lira", "rmia"}
