"""For tests that run Django in their own process. Those under system/ start the real thing instead."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("EMBERWATCH_") and name != "EMBERWATCH_SAMPLE_DATA"]:
    del os.environ[name]
for name in ("DATABASE_URL", "REDIS_URL"):
    os.environ.pop(name, None)
os.environ["EMBERWATCH_DATA_DIR"] = tempfile.mkdtemp(prefix="emberwatch-test-")
atexit.register(shutil.rmtree, os.environ["EMBERWATCH_DATA_DIR"], ignore_errors=True)

from monitor.settings import *  # noqa: E402, F403

DISK_WARNING_GB = 0  # however little room this machine has
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
