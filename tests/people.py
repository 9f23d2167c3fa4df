import json

ENROL = """
import json
from django.test import Client
from monitor.accounts.links import choose_password_path
from monitor.fleet.models import Drone
found = {}
for name in NAMES:
    if name.startswith("drone"):
        found[name] = {"token": Token.issue(Drone.objects.create(name=name))}
    else:
        user = User.objects.create(username=name, role=name.partition("-")[0])
        (client := Client()).force_login(user)
        link = choose_password_path(user)
        found[name] = {"token": Token.issue(user), "session": client.cookies["sessionid"].value, "link": link}
print(json.dumps(found))
"""


class Person:
    def __init__(self, site, token, session="", link=""):
        self.token, self.session, self.link = token, session, link
        self.bearer = {"Authorization": f"Bearer {token}"}
        csrf = "a" * 32
        self.cookie = {"Cookie": f"sessionid={session}; csrftoken={csrf}", "X-CSRFToken": csrf, "Origin": site.url}


def enrolled(site, *names):
    """All in one process. Each name starts with its role, or with `drone`."""
    printed = site.run("shell", "-c", ENROL.replace("NAMES", repr(names)))
    return {name: Person(site, **found) for name, found in json.loads(printed.splitlines()[-1]).items()}
