import base64
import socket
from urllib.parse import urlsplit

import pytest
from tusclient.client import TusClient

from tests.site import wait_for

TUS = {"Tus-Resumable": "1.0.0"}
BYTES = {"Content-Type": "application/offset+octet-stream"}


def ask(site, method, path="resumable/", headers=(), token=None, **options):
    path = path.removeprefix("/api/v1/")
    return site.request(method, path, token or site.drone, headers=TUS | dict(headers), **options)


def create(site, length, **metadata):
    pairs = ",".join(f"{name} {base64.b64encode(str(value).encode()).decode()}" for name, value in metadata.items())
    return ask(site, "POST", headers={"Upload-Length": str(length), "Upload-Metadata": pairs})


def patch(site, url, offset, content):
    return ask(site, "PATCH", url, BYTES | {"Upload-Offset": str(offset)}, content=content)


def partial_of(site, url):
    return site.folder / "data/media/transfers" / url.rpartition("/")[2]


def test_tuspy_stops_resumes_and_gets_the_same_upload_as_a_plain_post(site, fire, new_place):
    client, place = TusClient(f"{site.url}/api/v1/resumable/", {"Authorization": f"Bearer {site.drone}"}), new_place()
    metadata = {"filename": "Sertã, 1.jpg", **{name: str(value) for name, value in place.items()}}
    first = client.uploader(str(fire), chunk_size=5000, metadata=metadata)
    first.upload(stop_at=10000)
    second = client.uploader(str(fire), url=first.url, chunk_size=20000)
    assert second.offset == 10000
    second.upload()

    upload = site.result(ask(site, "HEAD", urlsplit(first.url).path).headers["Upload-Id"])
    assert (upload["name"], upload["alert"]) == ("Sertã, 1.jpg", True)
    assert site.request("GET", f"uploads/{upload['id']}/file").content == fire.read_bytes()
    assert site.upload(fire, **place) == upload["id"]


def test_what_arrived_before_the_link_broke_is_kept(site, fire, new_place):
    content = fire.read_bytes()
    url = create(site, len(content), **new_place()).headers["Location"]
    headers = (
        TUS | BYTES | {"Authorization": f"Bearer {site.drone}", "Upload-Offset": 0, "Content-Length": len(content)}
    )
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", urlsplit(site.url).port)) as link:
        link.sendall(f"PATCH {url} HTTP/1.1\r\nHost: 127.0.0.1\r\n{head}\r\n".encode() + content[:7000])
        wait_for(lambda: partial_of(site, url).exists() and partial_of(site, url).stat().st_size == 7000)

    wait_for(lambda: ask(site, "HEAD", url).headers["Upload-Offset"] == "7000")
    assert patch(site, url, 0, content).status_code == 409
    assert site.result(patch(site, url, 7000, content[7000:]).headers["Upload-Id"])["alert"]


def test_a_file_that_a_crash_left_whole_is_queued_before_it_is_called_complete(site, fire, new_place):
    url = create(site, fire.stat().st_size, **new_place()).headers["Location"]
    partial = partial_of(site, url)
    partial.parent.mkdir(parents=True, exist_ok=True)
    partial.write_bytes(fire.read_bytes())
    site.run("shell", "-c", f"Transfer.objects.filter(id={partial.name!r}).update(received={fire.stat().st_size})")

    assert site.result(ask(site, "HEAD", url).headers["Upload-Id"])["alert"]
    assert not partial.exists()


@pytest.mark.parametrize(
    ("length", "head", "status", "cause"),
    [
        (10**7, b"\xff\xd8\xff", 413, "8 MB for a picture"),
        (10**7, b"%PDF", 422, "not a picture"),
        (10, b"", 400, "more bytes"),
    ],
)
def test_a_bad_file_is_refused_on_its_first_bytes(site, length, head, status, cause):
    response = patch(site, create(site, length).headers["Location"], 0, head + bytes(2000))
    assert (response.status_code, response.headers["Tus-Resumable"]) == (status, "1.0.0")
    assert cause in response.json()["detail"]


def test_creation_states_its_limits_and_checks_the_fields(site):
    assert ask(site, "OPTIONS").headers["Tus-Max-Size"] == str(32 * 10**9)
    assert "32 GB" in create(site, 33 * 10**9).json()["detail"]
    assert "lat: " in create(site, 100, lat=95, lon=0).json()["detail"]
    assert ask(site, "POST", headers={"Upload-Length": "1", "Upload-Metadata": "filename ???"}).status_code == 400
    assert ask(site, "POST", headers={"Tus-Resumable": "0.2.2"}).status_code == 412


def test_a_transfer_is_its_senders_own_until_it_is_ended_or_expires(site):
    ended, expiring = (create(site, 100) for _ in range(2))
    url = ended.headers["Location"]
    assert "GMT" in expiring.headers["Upload-Expires"]
    assert ask(site, "HEAD", url, token=site.operator).status_code == 404
    assert ask(site, "POST", url, {"X-HTTP-Method-Override": "DELETE"}).status_code == 204
    assert ask(site, "HEAD", url).status_code == 404

    site.run("shell", "-c", "Transfer.objects.update(expires_at='2020-01-01T00:00Z')")
    assert ask(site, "HEAD", expiring.headers["Location"]).status_code == 410
