import json
from contextlib import contextmanager

from tests.servers import server_urls
from tests.site import Site


def new_site(folder, **environment):
    folder.mkdir(exist_ok=True)
    return Site(folder, EMBERWATCH_ANALYSERS="1", **environment)


@contextmanager
def site_on_servers(folder, **environment):
    with server_urls() as urls:
        yield new_site(folder, **urls, **environment)


def refusal(site, *arguments):
    done = site.attempt(*arguments)
    assert done.returncode == 1, done.stdout
    assert "Traceback" not in done.stderr
    return done.stderr


def shell(site, code):
    return site.run("shell", "--no-imports", "-c", f"from tests.operations.contents import *; {code}")


def rows_of(site):
    return json.loads(shell(site, "show()"))
