"""A study's settings: one set of names for the study file, the command line and the chapters."""

import difflib
import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from nextplace.core.columns import duration
from nextplace.core.errors import InputError
from nextplace.files.tables.headers import parse_columns_option
from nextplace.files.tables.local_times import zone_name
from nextplace.files.tables.opening import codec_name
from nextplace.predictors.names import BUILT_IN, PAPER

STUDY_FORMAT = 1
OTHER_WORDS = {"timezone": "tz", "time_zone": "tz", "zone": "tz", "data": "traces", "input": "traces", "out": "--out"}


def _suggestion(word: str, known: Any, other_words: dict[str, str] | None = None) -> str:
    by_lower_case = {name.lower(): name for name in known} | (other_words or {})
    close = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f" (did you mean {by_lower_case[close[0]]!r}?)" if close else ""


def _existing(path: Path) -> Path:
    if not (path := path.expanduser()).exists():
        raise ValueError(f"{path} does not exist")
    return path.absolute()


def _duration(text: str) -> str:
    if not duration(text, "it"):
        raise ValueError("it must be longer than zero")
    return text


def _bin_width(text: str) -> str:
    if pd.Timedelta(hours=24) % pd.Timedelta(text):
        raise ValueError(f"bins of {text} do not divide a day")
    return text


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is no regular expression: {error}") from None
    return text


def _predictor(name: str) -> str:
    if name not in BUILT_IN:
        raise ValueError(f"{name!r} is not one of {', '.join(BUILT_IN)}{_suggestion(name, BUILT_IN)}")
    return name


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError("a value is given twice")
    return values


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else _listed(value)


def _columns(value: Any) -> Any:
    return parse_columns_option(value) if isinstance(value, str) else value


Input = Annotated[Path, AfterValidator(_existing)]
Duration = Annotated[str, AfterValidator(_duration)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(gt=0)]
Columns = Annotated[dict[str, str | int | None] | list[str] | None, BeforeValidator(_columns)]
Several = (BeforeValidator(_split), AfterValidator(_distinct))
Inputs = Annotated[list[Input], BeforeValidator(_listed), AfterValidator(_distinct)]


class Settings(BaseModel):
    """Everything that a run depends on. The descriptions become the comments of a new study file."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True)

    traces: Input | None = None
    """A file or folder of people's fixes, visits, records or symbols."""
    attributes: Input | None = None
    """A table with a row a person (age, gender or anything else), to compare groups."""
    counts: Inputs = []
    """Tables of counts by site and time, one for each activity type."""
    sites: Input | None = None
    """A table of the counting sites' coordinates."""
    zones: Inputs = []
    """Layers of polygons, such as wards and boroughs."""
    tz: Annotated[str, AfterValidator(zone_name)] | None = None
    """The local time zone, such as Europe/London. Without it everything is UTC."""

    columns: Columns = None
    """The traces' columns, as {user: ID, time: WHEN}, or as [user, time, lat, lon] if there is no header."""
    count_columns: Columns = None
    """The same for the counts: time, and in a long table site and count."""
    site_columns: Columns = None
    """The same for the sites: site, lat and lon."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """Needed only if the dates could be read in more than one way."""
    encoding: Annotated[str, AfterValidator(codec_name)] | None = None
    """The encoding of text files that are not UTF-8, such as cp1252."""
    max_accuracy_m: Positive | None = None
    """Drop fixes whose stated accuracy is worse than this."""
    max_speed_m_s: Positive | None = None
    """Drop fixes that could only be reached faster than this."""

    preprocessing: Literal["robust", "paper"] = "robust"
    """With paper, which is the paper preset's default: no repairs, no bounded places, one filter, and copies count."""
    min_days: Annotated[int, Field(ge=0)] = 14
    """Keep people whose records span at least this many days."""
    max_q: Annotated[float, Field(gt=0, le=1)] = 0.4
    """For time bins, keep people whose share of hours with no fix is below this."""
    min_visits: Annotated[int, Field(ge=0)] = 30
    """For next places, also keep people with more empty hours if they have this many visits."""
    radius_m: Positive = 300
    """A stay is made of fixes within this distance of its first."""
    min_duration: Duration = "10min"
    """A stay lasts longer than this."""
    max_gap: Duration | None = "12h"
    """A longer silence ends a stay. With null nothing does, which is the paper preset's default."""
    size_m: Positive = 200
    """The greatest width of a place, for the commands, the saved stays and the chapters on sparse records."""
    eps_m: Annotated[list[Positive], *Several, Field(min_length=1)] = [33, 204, 1688]
    """In the paper's configurations, stays closer than this share a place. Each value is a spatial resolution."""
    bin_widths: Annotated[list[Annotated[Duration, AfterValidator(_bin_width)]], *Several] = ["30min", "1h"]
    """The widths of time bins."""
    thin_to_q: Annotated[float, Field(gt=0, lt=1)] | None = None
    """For the chapters on sparse records, hide hours in bursts until this share is empty."""

    preset: Literal["quick", "paper"] = "quick"
    """Quick budgets for the predictors, or the paper's protocol and preprocessing."""
    predictors: Annotated[list[Annotated[str, AfterValidator(_predictor)]], *Several, Field(min_length=1)] = [*PAPER]
    """Compared with the newer predictors. The forest's accuracy is the one explained; without it, the last one's."""
    forest_trees: Count | None = None
    """The forest's size, in place of the preset's."""
    gru_units: Count | None = None
    """The GRU's size, in place of the preset's."""
    max_trained_people: Count = 100
    """In a larger population, slow steps take a random sample of this many people."""
    held_out: Annotated[str, AfterValidator(_pattern)] | None = None
    """A regular expression: judge the new methods only on the people whose id contains it."""

    country: str | None = None
    """The two-letter code of the country whose public holidays apply. By default, the time zone's."""
    subdivision: str | None = None
    """The code of the state or region, for its own holidays."""
    exclude_dates: list[tuple[date, date]] = []
    """Spans of days, each [first, last], to leave out of the city's residuals and spatial levels."""
    known_events: Input | None = None
    """A table of known events (site or venue, start) to check the detector against."""
    venues: dict[str, str] = {}
    """The site beside each venue of the known events."""

    show_individuals: bool = False
    """Draw a real person's map and timeline. The book then identifies that person: do not publish it."""
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0
    """The same seed gives the same tables."""
    resamples: Count = 1000
    """Bootstrap resamples behind each interval."""
    trials: Count = 30
    """Repeats of each experiment on simulated data."""
    synthetic_sequences: Count = 100
    """Synthetic sequences of each family."""
    simulated_people: Count = 60
    """People in the built-in population."""
    simulated_days: Count = 42
    """Days for which they are followed."""
    scheduler: str | None = None
    """The address of a Dask scheduler to send the slow steps to."""

    @model_validator(mode="before")
    @classmethod
    def _follow_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {"max_gap": None, "preprocessing": "paper", **values} if values.get("preset") == "paper" else values

    @model_validator(mode="after")
    def _check_companions(self) -> Self:
        needs = {"attributes": "traces", "sites": "counts", "zones": "sites", "known_events": "counts"}
        for name, needed in needs.items():
            if getattr(self, name) and not getattr(self, needed):
                raise ValueError(f"{name} can only be used together with {needed}")
        for first, last in self.exclude_dates:
            if first > last:
                raise ValueError(f"exclude_dates has a span from {first} back to {last}")
        if self.country:
            import holidays

            try:
                holidays.country_holidays(self.country.upper(), subdiv=self.subdivision)
            except NotImplementedError as error:
                raise ValueError(f"country needs an ISO code, such as AU with subdivision VIC ({error})") from None
        return self

    @property
    def parts(self) -> set[str]:
        """The kinds of chapter that these data support. The built-in data never joins a user's."""
        given = {part for part, data in (("people", self.traces), ("city", self.counts)) if data}
        return (given or {"people", "city"}) | {"reference"}


INPUT_SETTINGS = ("traces", "attributes", "counts", "sites", "zones", "known_events")


def check_settings(values: Mapping[str, Any]) -> Settings:
    """Validate `values`, or say in one sentence which setting is wrong."""
    if unknown := [str(name) for name in values if name not in Settings.model_fields]:
        hint = _suggestion(unknown[0], Settings.model_fields, OTHER_WORDS)
        raise InputError(f"There is no setting {unknown[0]!r}{hint}.")
    # An unset shell variable must not mean UTC, or the whole current folder.
    if blank := [name for name, value in values.items() if "" in _listed(value)]:
        raise InputError(f"Setting {blank[0]}: the value is empty.")
    try:
        return Settings.model_validate(dict(values))
    except ValidationError as error:
        problem = error.errors()[0]
        cause = problem["msg"].removeprefix("Value error, ").removesuffix(".")
        if problem["type"] != "value_error":
            cause = f"{cause[0].lower()}{cause[1:]}, not {problem['input']!r}"
        raise InputError(
            f"Setting {problem['loc'][0]}: {cause}." if problem["loc"] else f"The setting {cause}."
        ) from None
