"""Everything is set through the environment; docs/configuration.md lists the variables.

With no DATABASE_URL and no REDIS_URL, all state lives in the data folder and nothing else needs installing.
"""

from monitor.settings.apps import *  # noqa: F403
from monitor.settings.logs import *  # noqa: F403
from monitor.settings.security import *  # noqa: F403
from monitor.settings.services import *  # noqa: F403
from monitor.settings.site import *  # noqa: F403
