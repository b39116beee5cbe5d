"""A browser sends every widget's value with each request, however old that value is."""

import pytest
from support.samples import three_tables, write_csvs
from support.stays import write_folders


def test_a_late_message_does_not_undo_the_confirmation_of_the_person(pages, tmp_path):
    for part, folder in write_folders(tmp_path).items():
        pages.upload(part, *sorted(folder.iterdir()))
    send_late = pages.keep_message()
    pages.click("Yes, that is the person")
    send_late()
    assert pages.inputs.reading.person == "patient_id"
    assert pages.widget("selectbox", "a person's rows").value == 0
    assert "900 members" in pages.lead


def test_a_late_message_does_not_bring_back_a_declaration_that_was_undone(pages, tmp_path):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.widget("multiselect", "I declare").select("age")
    pages.run()
    assert pages.inputs.reading.public_values == ("age",)
    send_late = pages.keep_message()
    pages.click("Undo all my choices")
    send_late()
    assert pages.inputs.reading.public_values == ()
    assert pages.widget("multiselect", "I declare").value == []


@pytest.mark.parametrize(
    ("kind", "label", "value"),
    [("select_slider", "Level of detail", 2), ("toggle", "Zoom in", True)],
)
def test_a_widget_keeps_its_focus_when_used_and_its_value_when_left(
    pages, tmp_path, kind, label, value
):
    pages.upload_all(write_csvs(three_tables(), tmp_path))
    pages.open("protection")
    before = pages.widget(kind, label)
    assert before.value != value
    before.set_value(value)
    pages.run()
    assert pages.widget(kind, label).id == before.id
    pages.open("data")
    pages.speak("fr")
    pages.speak("en")
    pages.open("protection")
    assert pages.widget(kind, label).value == value
