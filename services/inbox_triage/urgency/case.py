"""What a model reads: the patient's words and the chart, as text."""

from dataclasses import dataclass, field

from inbox_triage.inbox.records import Chart
from inbox_triage.urgency.boilerplate import blank_boilerplate
from inbox_triage.urgency.measurements import grade_measurements
from inbox_triage.urgency.race_words import without_race

MAX_TEXT_CHARS, MAX_CHART_CHARS = 20_000, 4_000


@dataclass(frozen=True, slots=True)
class Case:
    text: str
    chart: Chart = field(default_factory=Chart)

    @property
    def too_long(self) -> bool:
        """The model reads only the two ends of such a case, so a person has to review it."""
        return len(self.text) > MAX_TEXT_CHARS or sum(len(line) + 2 for line in self.chart_lines) > MAX_CHART_CHARS

    @property
    def model_text(self) -> str:
        return blank_boilerplate(both_ends(self.text, MAX_TEXT_CHARS))

    @property
    def chart_lines(self) -> list[str]:
        """Age and sex, then each fact."""
        who = " ".join(filter(None, (describe_age(self.chart.age_years), self.chart.sex)))
        return [line for line in (who, *(fact.text for fact in self.chart.facts)) if line]

    @property
    def chart_text(self) -> str:
        return both_ends("; ".join(self.chart_lines), MAX_CHART_CHARS)

    @property
    def encoder_input(self) -> tuple[str, str]:
        """The chart and the text for the scoring model: numbers graded, and race left out."""
        age = self.chart.age_years
        return grade_measurements(self.chart_text, age), grade_measurements(without_race(self.model_text), age)


def both_ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n{text[-limit // 2 :]}"


def describe_age(years: float | None) -> str:
    """Word an age as a clinician would, since "0.1" says little to a language model."""
    if years is None:
        return ""
    if years == 0:  # An age in whole years: some time in the first.
        return "baby"
    days = round(years * 365.25)
    if days < 14:
        return f"newborn {days} days old"
    if days < 91:
        return f"newborn {days // 7} weeks old"
    if years < 2:
        return f"baby {int(years * 12 + 0.05)} months old"
    return f"{'child ' if years < 13 else ''}age {int(years)}"
