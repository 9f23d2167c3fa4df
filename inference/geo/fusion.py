"""Many sightings of one fire as one position.

Least squares alone would be wrong three ways. A flight's frames share its compass and barometer, so they are far
fewer measurements than they seem. One sighting of another fire would drag the answer off both. And when sightings
disagree, the circle has to say so.
"""

import math
from collections.abc import Hashable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from inference.geo.earth import Floats, Place
from inference.geo.evidence import Evidence
from inference.geo.ray import MAX_RANGE_M
from inference.geo.sightline import triangulate
from inference.geo.types import RADIAL_SIGMAS_90, Estimate, Location, Method, radius_90

_SHARED_IN_A_FLIGHT = 0.8  # of each frame's variance
_SHARED_BY_ALL = 0.3  # of the best sighting's error: the elevation model's error, and where a fire's middle is
_AGREEMENT = 4.0**2
_DISSENT = 0.3  # a share of the votes too large to dismiss as outliers
_FIXES_TRIED, _BEARINGS_TRIED = 24, 12


def fuse(observations: Sequence[tuple[Location, Hashable]]) -> Estimate | None:
    """Each location comes with the name of its flight. None if nothing gives a position."""
    sighted = [(location, flight) for location, flight in observations if location.method is not Method.DRONE]
    drones = [location for location, _ in observations if location.method is Method.DRONE]
    return _on_the_ground(sighted) or _among_the_drones(drones)


def _on_the_ground(observations: Sequence[tuple[Location, Hashable]]) -> Estimate | None:
    locations = [location for location, _ in observations]
    candidates = _candidates(locations)
    if not candidates:
        return None
    numbers: dict[Hashable, int] = {}
    flights = np.array([numbers.setdefault(flight, len(numbers)) for _, flight in observations])
    votes = 1 / np.bincount(flights)[flights] + 1e-6  # one to a flight; frames only break ties

    # The plane touches the answer, since its north drifts from true north away from there.
    origin = _best_supported(candidates, locations, votes)
    evidence = Evidence(locations, origin)
    point, agreeing, error_m = _solve(evidence, flights)
    floor_m = _SHARED_BY_ALL * RADIAL_SIGMAS_90 * float(evidence.sigmas_at(point)[agreeing].min())
    return Estimate(*origin.at(*point), max(error_m, floor_m, _dissent_m(evidence, point, votes, agreeing)))


def _best_supported(candidates: Sequence[Place], locations: Sequence[Location], votes: Floats) -> Place:
    origin = candidates[0]
    evidence = Evidence(locations, origin)
    return max(candidates, key=lambda place: votes[_agree(evidence, np.array(origin.offset_to(*place)))].sum())


def _solve(evidence: Evidence, flights: NDArray[np.intp]) -> tuple[Floats, NDArray[np.bool_], float]:
    """The point that best fits whatever agrees with the origin, which locations those are, and its error."""
    point = np.zeros(2)
    agreeing = _agree(evidence, point)
    for _ in range(3):  # a bearing's weight depends on the range, and so on the answer
        information = evidence.information(point)
        weights = _weights(information, flights, agreeing)
        weighted = weights[:, None, None] * information
        covariance = np.linalg.inv(weighted.sum(axis=0) + np.eye(2) / MAX_RANGE_M**2)
        point = point + covariance @ np.einsum("nij,nj->i", weighted, evidence.centres - point)
        if (still_agreeing := _agree(evidence, point)).any():
            agreeing = still_agreeing
    scatter = float(weights @ evidence.surprise(point).clip(max=_AGREEMENT) / (weights @ (2 - evidence.is_bearing)))
    return point, agreeing, radius_90(*np.sqrt(np.linalg.eigvalsh(covariance) * max(scatter, 1)))


def _candidates(locations: Sequence[Location]) -> list[Place]:
    """Places where the fire may be: ground fixes, the surest first, then where lines of sight cross."""
    fixes = sorted(
        (location.error_m, Place(location.lat, location.lon))
        for location in locations
        if location.error_m is not None and location.lat is not None and location.lon is not None
    )
    bearings = sorted(
        (each for each in locations if each.bearing_deg is not None), key=lambda each: each.bearing_deg or 0
    )
    tried = [bearings[index] for index in _spread(len(bearings), _BEARINGS_TRIED)]
    crossings = [place for a, b in combinations(tried, 2) if (place := triangulate(a, b))]
    return [fixes[index][1] for index in _spread(len(fixes), _FIXES_TRIED)] + crossings


def _spread(count: int, most: int) -> list[int]:
    return [round(index) for index in np.linspace(0, count - 1, min(count, most))]


def _agree(evidence: Evidence, point: Floats) -> NDArray[np.bool_]:
    return evidence.surprise(point) <= _AGREEMENT


def _weights(information: Floats, flights: NDArray[np.intp], agreeing: NDArray[np.bool_]) -> Floats:
    """Covariance intersection within each flight, which is sound however its frames' errors are related.

    The weights of a flight sum to about one, and move to the frames that add the most: the close ones, and those
    from another side.
    """
    weights = np.zeros(len(flights))
    for flight in np.unique(flights[agreeing]):
        members = agreeing & (flights == flight)
        own, shares = information[members], np.full(members.sum(), 1 / members.sum())
        for _ in range(12 if len(shares) > 1 else 0):
            together = np.tensordot(shares, own, axes=1)
            shares *= np.einsum("ij,nji->n", np.linalg.inv(together + np.eye(2) * 1e-9 * together.trace()), own)
            shares /= shares.sum()
        weights[members] = shares / (_SHARED_IN_A_FLIGHT + (1 - _SHARED_IN_A_FLIGHT) * shares @ shares)
    return weights


def _dissent_m(evidence: Evidence, point: Floats, votes: Floats, agreeing: NDArray[np.bool_]) -> float:
    """How far the circle must reach before those left outside are few enough to be outliers."""
    misses_m = np.where(agreeing, 0, np.hypot(*evidence.misses_m(point).T))
    return float(np.quantile(misses_m, 1 - _DISSENT, weights=votes, method="inverted_cdf"))


def _among_the_drones(locations: Sequence[Location]) -> Estimate | None:
    """The tightest circle as it stands: seeing a fire again says nothing new about which way the camera pointed."""
    if not locations:
        return None
    best = min(locations, key=lambda location: location.error_m or math.inf)
    return Estimate(best.origin_lat, best.origin_lon, best.error_m or 0.0, drone_only=True)
