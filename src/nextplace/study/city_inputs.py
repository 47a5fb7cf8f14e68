"""The counts of a study: read once by the city's first chapter, and handed on to the others."""

import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from nextplace import city
from nextplace.files.counts.sites import positions
from nextplace.files.tables.account import account_lines
from nextplace.files.tables.opening import split_name
from nextplace.statistics.bootstrap import quoted
from nextplace.study.chapter import Study
from nextplace.study.settings import Settings


def _names(paths: Sequence[Path]) -> list[str]:
    """Each file's stem, numbered where two share one."""
    stems = [split_name(path)[0] for path in paths]
    return [f"{stem} ({at + 1})" if stems.count(stem) > 1 else stem for at, stem in enumerate(stems)]


def study_counts(settings: Settings, path: Path) -> pd.DataFrame:
    return city.read_counts(path, settings.tz, settings.count_columns, settings.date_order, settings.encoding)


def study_sites(settings: Settings) -> pd.DataFrame | None:
    return city.read_sites(settings.sites, settings.site_columns, settings.encoding) if settings.sites else None


class CityData:
    """The counts of a study, as the city's first chapter saved them, with all that goes with them.

    Parameters
    ----------
    study
        From `open_study("city")`.

    Attributes
    ----------
    activities, calendars
        The counts of each activity type, and their calendar, by its name.
    first, counts, calendar
        The name, the counts and the calendar of the first type.
    sites
        From `city.read_sites`, or None.

    Examples
    --------
    >>> data = nxp.CityData(nxp.open_study("city"))  # doctest: +SKIP
    >>> city.site_health(data.counts, data.calendar)  # doctest: +SKIP
    """

    def __init__(self, study: Study) -> None:
        self._study, settings, saved = study, study.settings, study.load("city/activities")
        self.activities = {name: study.load(f"city/counts-{at + 1}") for at, name in enumerate(saved["activity"])}
        self.calendars = {
            name: city.calendar(counts, settings.country, settings.subdivision)
            for name, counts in self.activities.items()
        }
        self.first, self.counts = next(iter(self.activities.items()))
        self.calendar = self.calendars[self.first]
        self.sites = study.load("city/sites") if saved["located"].all() else None
        if settings.counts:
            study.say(f"This study’s counts are its own: {', '.join(f'“{name}”' for name in self.activities)}.")
        else:
            study.say(
                "This study’s counts are real: pedestrians in central Auckland, New Zealand, hour by hour, "
                "published by Heart of the City under CC BY 4.0."
            )

    @classmethod
    def read(cls, study: Study) -> "CityData":
        """Read the study's files, or else Auckland's, say how they were read, and save them for later chapters."""
        settings = study.settings
        if settings.counts:
            frames = [study_counts(settings, path) for path in settings.counts]
            activities, sites = dict(zip(_names(settings.counts), frames, strict=True)), study_sites(settings)
        else:
            counts, sites = city.auckland()
            activities = {"pedestrians": counts}
        for name, counts in activities.items():
            study.require(counts.any(axis=None), f"Every count of {name} is zero.")
        study.save("city/activities", pd.DataFrame({"activity": list(activities), "located": sites is not None}))
        for at, counts in enumerate(activities.values()):
            study.save(f"city/counts-{at + 1}", counts)
        if sites is not None:
            study.save("city/sites", sites)
        data = cls(study)
        read = [*activities.items(), ("sites", sites), *data.zones.items(), ("known events", data.known_events)]
        for name, table in read:
            if table is not None:
                _state_read(study, name, table.attrs)
        if not settings.counts:
            study.say(
                "The publisher's days run from 06:00, so the small hours were moved to the date on which they fell."
            )
        if sites is not None and (unplaced := positions(sites, data.counts.columns)["lat"].isna().sum()):
            study.say(f"No coordinates are given for {unplaced:,} of the sites, which stay out of the maps.", True)
        hint = ", since no time zone was given" if settings.counts and not settings.tz else ""
        zone = pd.DatetimeIndex(data.counts.index).tz
        study.say(f"Every clock and calendar in this part is in {zone} time{hint}.", terminal=bool(hint))
        return data

    @cached_property
    def totals(self) -> dict[str, pd.DataFrame]:
        """The `city.total` of each activity type."""
        return {name: self._study.load(f"city/total-{at + 1}") for at, name in enumerate(self.activities)}

    @cached_property
    def zones(self) -> dict[str, pd.Series]:
        """Each layer from `city.read_zones`, named after its file."""
        paths = self._study.settings.zones
        return {name: city.read_zones(path) for name, path in zip(_names(paths), paths, strict=True)}

    @cached_property
    def known_events(self) -> pd.DataFrame | None:
        """From `city.read_known_events`, if the study names any."""
        settings = self._study.settings
        if settings.known_events is None:
            return None
        options = (settings.tz, settings.venues, settings.date_order, settings.encoding)
        return city.read_known_events(settings.known_events, *options)

    @staticmethod
    def stack(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
        """One table from a table for each activity type, which becomes the outer level of the index."""
        stacked = pd.concat(tables, names=["activity"])
        return stacked.droplevel([at for at, name in enumerate(stacked.index.names) if name is None])

    @staticmethod
    def in_cities(rows: pd.DataFrame, column: str, spec: str = ".2f") -> str:
        """A column of `Study.beside` in words, with its intervals: "0.91 in Melbourne and 0.90 in Bogotá".

        It takes the first row of each public city, and the user's own only if there is no other.
        """
        public = rows[rows["data_set"] != "Your data"]
        parts = [
            f"{quoted(row, column, spec) if f'{column}_low' in row else format(row[column], spec)} in {row['data_set']}"
            for _, row in (public if len(public) else rows).drop_duplicates("data_set").iterrows()
        ]
        return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))

    def keep_trials(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Keep a trial on simulated `cities` as a summary. Return it, or the reference study's if that had more."""
        self._study.summary(name, table)
        if (file := self._study.reference / "melbourne" / "simulated" / f"{name}.csv").exists():
            reference = pd.read_csv(file, index_col=list(table.index.names))
            if "cities" in reference and reference["cities"].max() > table["cities"].max():
                return reference
        return table


def _state_read(study: Study, name: str, attrs: dict) -> None:
    """Say how a file was read, on the page and the terminal. Only the terminal names the skipped ones.

    Nobody need check the columns of the built-in files, so of those it says only what was dropped.
    """
    skipped = [f"Skipped {len(files):,} of its files or sheets: {why}." for why, files in attrs["skipped"].items()]
    heading = f"Read {attrs['rows_read']:,} {'row' if attrs['rows_read'] == 1 else 'rows'} of “{name}”."
    if study.settings.counts:
        study.say(" ".join([heading, *account_lines(attrs | {"skipped": {}}), *skipped]))
        print(f"  {heading}", *account_lines(attrs), sep="\n    ", file=sys.stderr, flush=True)
    elif dropped := [line for line in account_lines(attrs) if line.startswith("Dropped")]:
        study.say(" ".join([heading, *dropped]))
