class BenchError(Exception):
    """Something did not work, so it has no time."""


class NoSiteError(Exception):
    """The site would not start, so there is no use in going on."""


def expect(what: str, found: object, wanted: object = True) -> None:
    if found != wanted:
        raise BenchError(f"{what}: expected {wanted!r:.200}, and got {found!r:.600}")
