"""The public sample data, which lives beside the checkout and is read in place."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("EMBERWATCH_SAMPLE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def unavailable(what):
    """Skip on a developer's machine; in CI, where everything is installed, fail."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not available")
    pytest.skip(f"{what} is not available", allow_module_level=True)


def sample(relative):
    if not DATA.is_dir():
        unavailable("the sample data")
    return DATA / relative
