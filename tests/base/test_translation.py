from string import Formatter

from support.catalogue import source_messages, translations

from mia_core.base.i18n import number, use_language


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_message_is_translated_with_the_same_placeholders():
    french = translations()
    assert set(french) == source_messages(), "run `make messages`"
    assert [
        m for m, text in french.items() if not text or placeholders(text) != placeholders(m)
    ] == []


def test_french_numbers():
    with use_language("fr"):
        assert number(-12345.678, 1) == "-12\N{NARROW NO-BREAK SPACE}345,7"
    assert number(-0.001, 1) == "0.0"
