"""How long training will take: by rates measured on one core, corrected by this site's last such job."""

from dataclasses import dataclass

from inference.lab.refit import MOST_CLEAR, MOST_FIRES
from monitor.lab.models import Job, Role

REFIT_START_S, REFIT_PICTURE_S = 50, 0.15
EXPORT_S = 30
PICTURE_S = {
    Role.RGB_CLASSIFY: 0.021,
    Role.RGB_DETECT: 0.064,
    Role.RGB_VERIFY: 0.31,
    Role.THERMAL_CLASSIFY: 0.015,
    Role.THERMAL_DETECT: 0.039,
}


@dataclass(frozen=True)
class Estimate:
    nominal_s: float
    seconds: float
    is_local: bool


def estimate(kind: str, role: str, pictures: int, epochs: int) -> Estimate:
    if kind == Job.Kind.REFIT:
        nominal_s = REFIT_START_S + REFIT_PICTURE_S * min(pictures, MOST_FIRES + MOST_CLEAR)
    else:
        nominal_s = EXPORT_S + PICTURE_S[Role(role)] * pictures * epochs
    last = Job.objects.filter(kind=kind, role=role, status=Job.Status.DONE, nominal_s__gt=0).last()
    return Estimate(nominal_s, nominal_s * (last.spent_s / last.nominal_s if last else 1), bool(last))
