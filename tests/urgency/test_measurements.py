import pytest

from inbox_triage.urgency.measurements import grade_measurements


@pytest.mark.parametrize(
    ("text", "graded"),
    [
        ("BP 82/50 HR 104, RR 16", "BP 82/50 critically low HR 104 high, RR 16 normal"),
        ("my sodium level came back at 118.", "my sodium level came back at 118 critically low."),
        ("T 101.8F, or a temp of 38,8", "T 101.8F high, or a temp of 38,8 high"),
        ("sugar 2.4 and later sugar 130", "sugar 2.4 critically low and later sugar 130 normal"),
        ("platelets 18,000; SpO2:97%", "platelets 18,000 critically low; SpO2:97 normal%"),
        ("la presión en 190 sobre 110", "la presión en 190 sobre 110 critically high"),
    ],
)
def test_a_measurement_is_graded_in_its_own_unit(text, graded):
    assert grade_measurements(text) == graded


@pytest.mark.parametrize(
    "text",
    [
        "fever 36 hours, potassium 8 mEq daily, hemoglobin 3-4 months ago",
        "on 12/11/2026 my sight was 20/200 and the pain 10/10",
        "Advair 250/50; iron saturation 55; oxygen 2L",
        "I can't 100% say. Left 38. The p24 test.",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert grade_measurements(text) == text


def test_a_child_is_not_held_to_an_adults_pulse():
    assert grade_measurements("HR 140, temp 39", age_years=0.5) == "HR 140, temp 39 high"
