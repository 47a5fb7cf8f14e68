"""Who is fit for which analysis: next places need visits, and time bins need hours."""

from collections.abc import Iterable
from numbers import Real

import numpy as np
import pandas as pd

from nextplace.core.clock import active_days
from nextplace.core.columns import are_visits
from nextplace.core.errors import InputError
from nextplace.core.groups import Groups, Table, joined
from nextplace.stays.copies import copies_among, fingerprints
from nextplace.stays.coverage import coverage

RECORDS_MAX_Q = 0.8  # Song et al.'s.
COPIED_SHARE, MIN_COPIED = 0.1, 5
COPY = "a tenth or more of the visits are copies of another id's"


def select_people(
    traces: Table, stays: Table, min_days: float = 14, max_q: float = 0.4, min_visits: int | None = 30
) -> pd.DataFrame:
    """Say who is fit for next places and who for time bins, and leave out those who are copies of someone else.

    Parameters
    ----------
    traces
        Fixes, visits, records or symbols. Symbols have no times to be judged by, so everybody is kept. With
        `Groups`, the days that count and the search for copies still take in everybody.
    stays
        Their `stay_points`, in the same groups. For anything but fixes, the same table again.
    min_days, max_q
        For time bins, a person must pass `coverage` with these. Records are sparse by nature, so their `max_q` is at
        least 0.8.
    min_visits
        For next places, `min_days` and this many visits will do instead. Records always will. With `None` there is only
        Smolak et al.'s filter: one verdict for both kinds of sequence, none on records, and no search for copies.

    Returns
    -------
    DataFrame
        Indexed by user: the figures of `coverage` and `find_copies`; `kept`, for next places; `kept_for_bins`; and the
        `reason` if either is false. Nobody is kept who has five or more copied visits that are a tenth of them all.

    Examples
    --------
    >>> traces = nxp.simulate_people(1, days=21, habits="trips").traces
    >>> nxp.select_people(traces, nxp.stay_points(traces))[["kept", "kept_for_bins"]].to_dict("records")
    [{'kept': True, 'kept_for_bins': False}]
    """
    groups, people, prints = Groups.of(traces), [], []
    are_symbols = _are_symbols(next(iter(groups)))
    days = None if are_symbols else active_days(groups)
    for own, own_stays in zip(groups, Groups.of(stays), strict=True):
        people.append(by_analysis(own, own_stays, min_days, max_q, min_visits, days))
        if min_visits is not None and not are_symbols:
            prints.append(fingerprints(own_stays)[1])
    return without_copies(joined(people), pd.concat(prints)) if prints else joined(people)


def by_analysis(
    traces: pd.DataFrame,
    stays: pd.DataFrame,
    min_days: float,
    max_q: float,
    min_visits: int | None,
    days: Iterable | None = None,
) -> pd.DataFrame:
    """`select_people` before copies are looked for. With no `min_visits`, the papers' filter: records have none."""
    if min_visits is not None and not (isinstance(min_visits, Real) and min_visits >= 0):
        raise InputError(f"min_visits must be a number of visits, zero or more, not {min_visits!r}.")
    if _are_symbols(traces):
        n_rows = traces.groupby("user", observed=True).size()
        return n_rows.to_frame("n_fixes").assign(kept=True, kept_for_bins=True, reason="")
    are_records = not are_visits(traces) and "place" in traces.columns
    people = coverage(traces, min_days, max(max_q, RECORDS_MAX_Q) if are_records else max_q, days)
    for_bins, reason = people.pop("kept"), people.pop("reason")
    people["n_visits"] = stays.groupby("user", observed=True).size().reindex(people.index, fill_value=0)
    if min_visits is None:
        kept = for_bins = for_bins | are_records
    else:
        is_sparse = ~for_bins & (people["days"] >= min_days) & people["q"].notna()
        kept = for_bins | are_records | (is_sparse & (people["n_visits"] >= min_visits))
        reason = reason.mask(is_sparse & ~kept, f"fewer than {min_visits:g} visits (min_visits), and " + reason)
    return people.assign(kept=kept, kept_for_bins=for_bins, reason=reason.mask(for_bins, ""))


def without_copies(people: pd.DataFrame, prints: pd.DataFrame) -> pd.DataFrame:
    """The table of `by_analysis` with the copies that everybody's `fingerprints` show, and the verdicts that follow."""
    copies = copies_among(people["n_visits"], prints)
    n_copied = copies["n_copied"]
    is_copy = n_copied >= np.maximum(COPIED_SHARE * people["n_visits"], MIN_COPIED)
    verdicts = {name: people[name] & ~is_copy for name in ("kept", "kept_for_bins")}
    figures = people.drop(columns=[*verdicts, "reason"]).assign(n_copied=n_copied, copy_of=copies["copy_of"])
    return figures.assign(**verdicts, reason=people["reason"].mask(is_copy, COPY))


def verdict_lines(people: pd.DataFrame) -> list[str]:
    """Say how many people were kept and why the others were not, in sentences that name nobody.

    Parameters
    ----------
    people
        The table of `select_people`.

    Returns
    -------
    list of str
        The counts, then a sentence for each reason.

    Examples
    --------
    >>> traces = nxp.simulate_people(1, days=7).traces
    >>> nxp.verdict_lines(nxp.select_people(traces, nxp.stay_points(traces)))[1]
    'Left 1 out: fewer than 14 days (min_days).'
    """
    n_kept, n_binned = people["kept"].sum(), people["kept_for_bins"].sum()
    lines = [f"People kept for next places: {n_kept:,} of {len(people):,}. For time bins: {n_binned:,}."]
    for (is_kept, reason), n_people in people[~people["kept_for_bins"]].value_counts(["kept", "reason"]).items():
        lines.append(f"Left {n_people:,} out{' of time bins' * is_kept}: {reason}.")
    if "n_copied" in people and (n_copied := people["n_copied"].sum()):
        lines.append(
            f"Visits copied exactly from another id: {n_copied:,.0f} ({n_copied / people['n_visits'].sum():.1%}). "
            f"Ids that hold them: {(people['n_copied'] > 0).sum():,}."
        )
    return lines


def require_someone(people: pd.DataFrame) -> None:
    """Raise `InputError` if nobody is kept, with the commonest reason and the setting that would help.

    Parameters
    ----------
    people
        The table of `select_people`.

    Examples
    --------
    >>> nxp.require_someone(pd.DataFrame({"kept": [True, False]}))
    """
    if people["kept"].any():
        return
    if people.empty:
        raise InputError("The traces hold nobody.")
    reasons = people["reason"].value_counts()
    best = people[people["reason"] == reasons.index[0]]
    changes = {
        "min_days": f"--min-days {best['days'].max()} or less",
        "min_visits": f"--min-visits {best['n_visits'].max()} or less",
        "(max_q)": f"--max-q {min(np.floor(100 * best['q'].min()) / 100 + 0.01, 1):g} or more",
    }
    advice = ", or ".join(change for setting, change in changes.items() if setting in reasons.index[0])
    raise InputError(
        f"Nobody passes the filter, {reasons.iloc[0]:,} of {len(people):,} for this reason: {reasons.index[0]}"
        + (f"; give {advice}." if advice else ".")
    )


def _are_symbols(traces: pd.DataFrame) -> bool:
    return "place" in traces.columns and not {"time", "start", "end"} & set(traces.columns)
