"""A small instruct model, fine-tuned on conversations and audited with and without its template.

python benchmarks/conversations.py
"""

from checks import at_least, check, finish
from fortunes import fortunes
from language_models import audit, auditor

from mia_core.models.language.loading import load_causal
from mia_core.models.language.recipe import Recipe
from mia_core.models.language.training import fine_tune
from mia_core.texts.conversation import Conversation

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
SIZE = 150


def conversation(saying):
    topic = max(saying.split(), key=len).strip(".,;:!?\"'")
    turns = {"user": f"Give me a saying with the word {topic}.", "assistant": saying}
    return Conversation([{"role": role, "content": content} for role, content in turns.items()])


def measure(title, model, base, members, holdout):
    result, aucs = audit(title, auditor(model, base, members, holdout))
    return result.verdict, aucs


if __name__ == "__main__":
    chats = list(map(conversation, fortunes()[: 2 * SIZE]))
    members, holdout, base = chats[:SIZE], chats[SIZE:], load_causal(BASE)
    model = fine_tune(base, members, Recipe(epochs=1), 0).model
    sets = [[chat.messages for chat in each] for each in (members, holdout)]
    verdict, written = measure("With the template", model, base, *sets)
    plain = ([str(chat) for chat in each] for each in (members, holdout))
    _verdict, bare = measure("Without it", model, base, *plain)
    check("verdict", verdict, verdict == "fail", "fail")
    at_least("strongest AUC with the template", max(written.values()), max(bare.values()))
    finish()
