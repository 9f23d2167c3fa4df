"""What an admin must have been told before a model is served."""

from django.conf import settings

from inference.lab.errors import LabError
from inference.serving.package import Package, PackageError
from monitor.accounts.models import User
from monitor.lab import serving, shadows
from monitor.lab.models import Promotion, Version


def concern(version: Version) -> str:
    """Empty only if it was compared on fires with what is served now, and no such comparison found it worse."""
    current = version.comparisons.filter(against=serving.fingerprint()).order_by("-id")
    recalls = [(each, measure) for each in current for measure in each.measures if measure.has_fire]
    for comparison, measure in recalls:
        if measure.is_worse:
            return (
                f"Its recall is lower. Of {measure.serving.count} held-out fires in {comparison.datasets}, "
                f"{measure.candidate.hits} {measure.outcome} with it, and {measure.serving.hits} do now."
            )
    is_known = any(measure.serving.hits for _, measure in recalls)  # a tie at none found shows nothing
    return "" if is_known else "Its recall is unknown: it has not been compared, on fires, with the models served now."


def promote(version: Version, user: User, accepted: str) -> None:
    """`accepted` repeats the concern, so that a confirmation on an old page does not cover a new one."""
    if settings.MODELS_DIR:
        raise LabError("EMBERWATCH_MODELS_DIR is set, and decides what is served. Unset it to promote models here.")
    try:
        Package.open(version.folder)
    except PackageError as error:
        raise LabError(f"{version} was not promoted. {error}") from error
    with serving.changing():
        if (now := serving.standing().get(version.role)) and now.version == version:
            raise LabError(f"{version} is already served.")
        if (warning := concern(version)) and warning != accepted:
            raise LabError(f"{version} was not promoted, because this was not confirmed. {warning}")
        Promotion.objects.create(version=version, by=user, accepted=warning)
        shadows.end(version.shadows.all())
