"""How many incidents there were, how many were false, and how soon they were claimed."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from itertools import chain, pairwise
from typing import NamedTuple, Self

import numpy as np
from ninja import Field, Schema

from monitor.incidents.models import Incident
from monitor.ingest.models import Realm

Verdict = Incident.Verdict
DECIDED = (Verdict.WILDFIRE, Verdict.KNOWN_BURN, Verdict.FALSE_ALARM)
MOST_REASONS = 5


class Outcome(NamedTuple):
    verdict: str
    reason: str
    was_alarm: bool
    claim_s: float | None


class Period(Schema):
    since: datetime
    until: datetime
    incidents: int
    wildfire: int
    known_burn: int
    false_alarm: int
    undecided: int = Field(description="With no verdict, or awaiting a second look")
    false_share: float | None = Field(description="Of those that are decided")
    claimed: int = Field(description="Of those that opened with an alarm: not in a zone, nor by hand")
    unclaimed: int
    claim_median_s: float | None
    claim_p90_s: float | None

    @classmethod
    def of(cls, since: datetime, until: datetime, outcomes: Sequence[Outcome]) -> Self:
        verdicts = Counter(each.verdict for each in outcomes)
        decided = sum(verdicts[verdict] for verdict in DECIDED)
        alarms = [each.claim_s for each in outcomes if each.was_alarm]
        waits = [wait for wait in alarms if wait is not None]
        median, p90 = np.percentile(waits, [50, 90]).tolist() if waits else (None, None)
        return cls(
            since=since,
            until=until,
            incidents=len(outcomes),
            **{verdict.value: verdicts[verdict] for verdict in DECIDED},
            undecided=len(outcomes) - decided,
            false_share=verdicts[Verdict.FALSE_ALARM] / decided if decided else None,
            claimed=len(waits),
            unclaimed=len(alarms) - len(waits),
            claim_median_s=median,
            claim_p90_s=p90,
        )


class Figures(Schema):
    total: Period
    periods: list[Period]
    false_reasons: list[tuple[str, int]] = Field(description="The commonest, with their counts")


def figures(edges: Sequence[datetime], realm: Realm) -> Figures:
    """An incident counts where it opened, under the verdict that it has now. One that was merged away does not."""
    incidents = Incident.objects.filter(opened_at__gte=edges[0], opened_at__lt=edges[-1], realm=realm)
    moments = [edge.timestamp() for edge in edges]
    periods: list[list[Outcome]] = [[] for _ in edges[1:]]
    for opened_at, claimed_at, verdict, reason, opener, zone, merged_into in incidents.values_list(
        "opened_at", "first_claimed_at", "verdict", "verdict_reason", "opened_by", "zone", "merged_into"
    ):
        if not merged_into:
            claim_s = (claimed_at - opened_at).total_seconds() if claimed_at else None
            outcome = Outcome(verdict, reason, not opener and not zone, claim_s)
            periods[bisect_right(moments, opened_at.timestamp()) - 1].append(outcome)
    outcomes = list(chain(*periods))
    reasons = Counter(each.reason.strip().lower() for each in outcomes if each.verdict == Verdict.FALSE_ALARM)
    return Figures(
        total=Period.of(edges[0], edges[-1], outcomes),
        periods=[Period.of(*span, each) for span, each in zip(pairwise(edges), periods, strict=True)],
        false_reasons=reasons.most_common(MOST_REASONS),
    )
