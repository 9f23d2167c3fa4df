"""One destination and one incident at one moment: what to say, if anything, and when to look again."""

from datetime import datetime, timedelta

from monitor.dispatch import audience, news
from monitor.dispatch.facts import Facts, Standing
from monitor.dispatch.models import Briefing, Delivery, Destination

Kind = Delivery.Kind

DRIFT_PAUSE = timedelta(minutes=2)  # between messages about a position that sightings keep moving
TAK_REFRESH = timedelta(hours=1)  # for those who connected since, and so that a live fire's marker never goes stale


class Review:
    def __init__(self, briefing: Briefing, facts: Facts, now: datetime) -> None:
        self.briefing, self.destination, self.facts, self.now = briefing, briefing.destination, facts, now
        self.told = Facts.from_json(briefing.told) if briefing.told else None

    @property
    def overdue(self) -> bool:
        return self._has_come(self._claim_deadline)

    def message(self) -> tuple[Kind, str] | None:
        """Its kind, and the news in it."""
        if self.told:
            lines = self._changes(self.told)
        elif self.briefing.inherited:
            lines = ["It carries on, in whole or in part, an incident that you were told of."]
        elif audience.concerns(self.destination, self.facts, self.overdue):
            lines = [""]
        else:
            return None
        if self.overdue and not self.briefing.escalated:
            return Kind.ESCALATION, " ".join([self._unclaimed_for(), *lines]).strip()
        return (self._kind(), " ".join(lines)) if lines else None

    def heirs(self) -> list[int]:
        """The incidents that now hold some of what this one was said to be, and so must be told of too."""
        parted = [number for number in self.facts.split_off if self.told and number not in self.told.split_off]
        return [*parted, self.facts.merged_into_id] if self.facts.merged_into_id else parted

    def next_look(self) -> datetime | None:
        """When time alone could bring a message."""
        moments = (self._claim_deadline, self._drift_due, self._refresh_due)
        return min((moment for moment in moments if moment and moment > self.now), default=None)

    def _changes(self, told: Facts) -> list[str]:
        lines = news.at_once(told, self.facts)
        move = news.move(told, self.facts)
        if self._drift_due and (lines or self._has_come(self._drift_due)) and move not in lines:
            lines.append(move)
        if self.briefing.escalated and self.facts.status in ("claimed", "judged") and not lines:
            lines.append("It has now been claimed.")
        if self._has_come(self._refresh_due) and not lines:
            lines.append("It is still open.")
        return lines

    def _kind(self) -> Kind:
        if self.facts.standing.is_live:
            return Kind.UPDATE if self.told and self.told.standing.is_live else Kind.ALERT
        return Kind.UPDATE if self.facts.standing == Standing.MERGED else Kind.CANCELLATION

    def _unclaimed_for(self) -> str:
        minutes = (self.now - (self.facts.alarmed_at or self.now)) // timedelta(minutes=1)
        return f"Nobody has claimed the alarm for {minutes} min."

    @property
    def _claim_deadline(self) -> datetime | None:
        if self.facts.status != "new" or not self.facts.alarmed_at:
            return None
        return self.facts.alarmed_at + timedelta(minutes=self.destination.escalate_after_min)

    @property
    def _drift_due(self) -> datetime | None:
        if self.told and self.briefing.told_at and news.has_drifted(self.told, self.facts):
            return self.briefing.told_at + DRIFT_PAUSE
        return None

    @property
    def _refresh_due(self) -> datetime | None:
        on_a_map = self.destination.kind == Destination.Kind.TAK and (self.facts.place or self.facts.viewpoint)
        if on_a_map and self.briefing.told_at and self.facts.standing.is_live:
            return self.briefing.told_at + TAK_REFRESH
        return None

    def _has_come(self, moment: datetime | None) -> bool:
        return moment is not None and moment <= self.now
