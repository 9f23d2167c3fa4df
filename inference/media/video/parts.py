import math
from itertools import pairwise

# Each part first decodes its way from the keyframe before it, so parts should be long. But none should be left over.
SHORTEST_PART_S, LONGEST_PART_S = 2, 30


def split(duration_s: float, workers: int) -> list[tuple[float, float]]:
    """Spans that meet at whole seconds and keep the workers equally busy. The last has no end."""
    rounds = math.ceil(duration_s / (LONGEST_PART_S * workers))
    count = max(min(rounds * workers, int(duration_s / SHORTEST_PART_S)), 1)
    return list(pairwise([*(round(duration_s * part / count) for part in range(count)), math.inf]))
