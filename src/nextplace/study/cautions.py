"""What a reader should know before trusting a study's results, judged from its own tables."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import pandas as pd

from nextplace.core.errors import NotEnoughData
from nextplace.study.chapter import Study

# Rules of thumb for what is worth a sentence. Each sentence gives the figure itself.
FEW_PEOPLE = 30
FEW_TARGETS = 30
FEW_DAYS = 365
NOTICEABLE = 0.01
SIZEABLE = 0.1
LARGE = 0.25
MOSTLY = 0.6

Cautions = Iterator[tuple[str, str]]


def cautions(study: Study) -> list[tuple[str, str]]:
    """The reasons to distrust this study's results, as far as its tables show any.

    Parameters
    ----------
    study
        From `open_study`. A table that no chapter could compute is passed over.

    Returns
    -------
    list of tuple
        For each reason, a few sentences that name nobody, and the chapter that says more.

    Examples
    --------
    >>> for text, chapter in nxp.cautions(nxp.open_study()):  # doctest: +SKIP
    ...     print(text)
    """
    checks: list[Callable[[Study], Cautions]] = []
    if study.settings.traces:
        checks += [_reading, _selection, _lengths, _targets, _limits, _gaps, _strays, _preprocessing]
    if study.settings.counts:
        checks += [_counts, _sensors, _shifts, _forecasts]
    found = []
    for check in checks:
        with suppress(NotEnoughData):
            for caution in check(study):
                found.append(caution)
    return found


def _own_rows(study: Study, name: str) -> pd.DataFrame:
    """Those of the configurations that the book sets beside the public data."""
    return study.beside(name).query("own")


def _reading(study: Study) -> Cautions:
    if not study.settings.tz and study.kind != "symbols":
        yield "No time zone was given, so hours and days are in UTC. Unless that is local, set tz.", "01_data"
    if study.kind == "records":
        text = (
            "Calls and check-ins are not whereabouts. The results say where people are next recorded, and a place at "
            "which they leave no record does not count."
        )
        yield text, "08_records"
    rows = study.load("summary/rows").set_index("index")["rows"]
    if (share := 1 - rows["used"] / rows["read"]) >= NOTICEABLE:
        reason = rows.drop(["read", "used"]).idxmax()
        yield f"Of the rows read, {share:.0%} were not used. Most of those were {reason}.", "01_data"


def _selection(study: Study) -> Cautions:
    people = study.load("people")
    if (share := 1 - people["kept"].mean()) >= LARGE:
        yield f"The filter left out {share:.0%} of the people. The rest need not move as they do.", "01_data"
    elif people["kept_for_bins"].any() and (share := 1 - people["kept_for_bins"].mean()) >= LARGE:
        yield f"The results for time bins leave out {share:.0%} of the people: those least often recorded.", "01_data"
    if "n_copied" in people and (share := people["n_copied"].sum() / max(people["n_visits"].sum(), 1)) >= NOTICEABLE:
        yield f"Of all visits, {share:.0%} are exact copies of another id's, so an id may not be a person.", "01_data"


def _lengths(study: Study) -> Cautions:
    for _, row in _own_rows(study, "sizes").iterrows():
        for column, fault in {"too short": "have under 30 symbols and get no score", "one place": "never move"}.items():
            if row[column] >= max(SIZEABLE * row["sequences"], 1):
                text = f"Of the {row['sequences']:,.0f} sequences of “{row['configuration']}”, {row[column]:,.0f}"
                yield f"{text} {fault}.", "03_sequences"


def _targets(study: Study) -> Cautions:
    people = study.load("accuracy_details").dropna(subset="accuracy").drop_duplicates(["configuration", "user"])
    counts = people.set_index("configuration")[["n_stay", "n_return", "n_new"]]
    main = {name: counts.loc[[name]] for name in _own_rows(study, "accuracy")["configuration"].unique()}
    n_people = max(map(len, main.values()), default=0)
    if n_people == 1:
        yield "The scores rest on one person, so they have no intervals and describe nobody else.", "05_predictions"
    elif 0 < n_people < FEW_PEOPLE:
        text = f"The scores rest on only {n_people} people. With so few, even the intervals tend to be too narrow."
        yield text, "05_predictions"
    if n_people == study.settings.max_trained_people < study.load("people")["kept"].sum():
        yield f"The scores are for a random sample of {n_people:,} people (max_trained_people).", "05_predictions"
    for name, own in main.items():
        n_targets = own.sum(axis="columns")
        shares = own.div(n_targets, axis="index").mean()
        if n_targets.median() < FEW_TARGETS:
            text = f"In “{name}” the median person is tested on only {n_targets.median():.0f} guesses"
            yield f"{text}, so one person's score is largely luck.", "05_predictions"
        if shares["n_stay"] >= MOSTLY:
            text = f"In “{name}” people stay put for {shares['n_stay']:.0%} of the steps tested"
            yield f"{text}, so a high accuracy or limit says little about their journeys.", "05_predictions"
        if shares["n_new"] >= LARGE:
            text = f"In “{name}” {shares['n_new']:.0%} of the steps tested are first visits, which the person's own"
            yield f"{text} past cannot foretell. The limit does not allow for that.", "05_predictions"


def _limits(study: Study) -> Cautions:
    for row in _own_rows(study, "accuracy").nlargest(1, "above").query("above >= @SIZEABLE").itertuples():
        text = f"In “{row.configuration}” at least one predictor passes the limit for {row.above:.0%} of people."
        yield f"{text} The limit is an estimate, and no guarantee for one person.", "05_predictions"


def _gaps(study: Study) -> Cautions:
    for _, row in _own_rows(study, "sizes").iterrows():
        if row["share of gaps"] >= LARGE:
            text = f"In “{row['configuration']}” {row['share of gaps']:.0%} of the bins are empty. The scores skip them"
            yield f"{text}, so the “next” bin can be much later.", "03_sequences"


def _strays(study: Study) -> Cautions:
    n_strays = max(seqs.attrs.get("strays", 0) for seqs in study.sequence_groups().values())
    if (share := n_strays / study.load("summary/input").at[0, "rows"]) >= NOTICEABLE:
        text = f"Of the rows, {share:.0%} jump away and straight back, and were left out as errors of position."
        yield f"{text} Some may have been real trips.", "03_sequences" if study.kind == "records" else "02_stays"


def _preprocessing(study: Study) -> Cautions:
    curves = study.load("summary/specification_verdicts").drop_duplicates("sequence")
    for row in curves[curves["pi_max_max"] - curves["pi_max_min"] >= SIZEABLE].itertuples():
        text = (
            f"Other reasonable ways of finding stays and places move the mean limit for “{row.sequence}” between "
            f"{row.pi_max_min:.0%} and {row.pi_max_max:.0%}. Report the settings with any figure."
        )
        yield text, "15_preprocessing"


def _counts(study: Study) -> Cautions:
    if not study.settings.tz:
        yield "No time zone was given for the counts, so no clock change is allowed for.", "16_city_rhythms"
    for _, row in study.load("summary/city_counts").iterrows():
        if (n_days := (pd.Timestamp(row["to"]) - pd.Timestamp(row["from"])).days + 1) < FEW_DAYS:
            text = f"“{row['activity']}” covers only {n_days} days, so a season can pass for a lasting change"
            yield f"{text}, and no holiday is seen twice.", "16_city_rhythms"
        if (missing := row["missing (%)"] / 100) >= SIZEABLE:
            yield f"In “{row['activity']}” {missing:.0%} of the values are missing.", "16_city_rhythms"
        if (dead := row["in outages (%)"] / 100) >= NOTICEABLE:
            text = f"In “{row['activity']}” {dead:.0%} of the values were taken for sensor outages and set aside"
            yield f"{text}. A real closure looks the same.", "19_city_events"


def _sensors(study: Study) -> Cautions:
    status = study.load("city/site_health")["status"]
    if len(failing := status[status != "working"].value_counts()):
        listed = ", ".join(f"{name}: {count}" for name, count in failing.items() if count)
        text = f"At the end of the data {failing.sum()} of the {len(status)} sites were not working ({listed})."
        yield text, "19_city_events"


def _shifts(study: Study) -> Cautions:
    if (study.load("summary/city_top_events")["kind"].head(3) == "shift").any():
        text = "Some of the largest events are lasting changes of level, so no one typical week fits the whole span."
        yield text, "19_city_events"


def _forecasts(study: Study) -> Cautions:
    weeks = study.load("summary/city_forecast_ahead").query("span == 'whole week' and forecast == 'nextplace'")
    for row in weeks[weeks["held"] < 0.75].itertuples():
        yield f"The forecast's 80% band held only {row.held:.0%} of the values of “{row.activity}”.", "20_city_forecast"
