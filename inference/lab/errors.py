from importlib.util import find_spec

NEEDS_EXTRA = "needs the train extra, which is not installed. In a checkout: pip install '.[train]'"


class LabError(Exception):
    """With a reason that an admin can act on."""


class UnknownClassesError(Exception):
    """A person must say what some of a file's classes mean."""

    def __init__(self, meanings: dict[str, str]) -> None:
        super().__init__(meanings)
        self.meanings = meanings
        """Every class, with an empty meaning for each that is not known."""


def has_train_extra() -> bool:
    return all(find_spec(name) for name in ("torch", "ultralytics", "timm", "nncf", "onnx", "sklearn"))


def require_train_extra(work: str) -> None:
    if not has_train_extra():
        raise LabError(f"{work} {NEEDS_EXTRA}")
