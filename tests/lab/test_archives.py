import gzip
import io
import stat
import tarfile
import zipfile

import pytest

from inference.lab.archive import unpack
from inference.lab.errors import LabError
from tests.lab.files import zipped


@pytest.fixture
def unpacked(tmp_path):
    def unpacked(data):
        (archive := tmp_path / "archive").write_bytes(data)
        (folder := tmp_path / "outer" / "inner").mkdir(parents=True)
        unpack(archive, folder)
        return folder

    return unpacked


def tarred(name, content=b"", format=tarfile.PAX_FORMAT, **attributes):
    member = tarfile.TarInfo(name)
    member.size = len(content)
    for attribute, value in attributes.items():
        setattr(member, attribute, value)
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz", compresslevel=1, format=format) as archive:
        archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


PACKERS = pytest.mark.parametrize("pack", [lambda name, content: zipped({name: content}), tarred], ids=["zip", "tar"])


@PACKERS
def test_windows_paths_become_folders(unpacked, pack):
    assert (unpacked(pack("train\\fire\\a.txt", b"text")) / "train/fire/a.txt").read_text() == "text"


@PACKERS
@pytest.mark.parametrize("name", ["../out.txt", "a/../../out.txt", "..\\out.txt", "{tmp}/out.txt", "C:\\out.txt"])
def test_an_archive_that_escapes_its_folder_is_refused(unpacked, tmp_path, pack, name):
    with pytest.raises(LabError, match="outside its folder"):
        unpacked(pack(name.format(tmp=tmp_path), b"text"))
    assert not list(tmp_path.rglob("*out.txt"))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_a_link_in_a_tar_is_refused(unpacked, kind):
    with pytest.raises(LabError, match="a link or a device"):
        unpacked(tarred("link", type=kind, linkname=".."))


def test_a_link_in_a_zip_is_refused(unpacked):
    (link := zipfile.ZipInfo("link")).external_attr = stat.S_IFLNK << 16
    with pytest.raises(LabError, match="a link or a device"):
        unpacked(zipped({link: ".."}))


@PACKERS
def test_an_archive_that_expands_out_of_proportion_is_refused_unwritten(unpacked, tmp_path, pack):
    with pytest.raises(LabError, match="expands to over 50 MB"):
        unpacked(pack("zeros.jpg", bytes(60 * 10**6)))
    assert not list(tmp_path.rglob("zeros.jpg"))


@pytest.mark.parametrize("format", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT], ids=["pax", "gnu"])
def test_a_long_name_in_a_tar_is_kept(unpacked, format):
    name = "folder/" * 40 + "a.txt"
    assert (unpacked(tarred(name, b"text", format)) / name).read_text() == "text"


@pytest.mark.parametrize(
    "member",
    [
        {"name": "a" * 10**6, "format": tarfile.GNU_FORMAT},
        {"name": "a" * 10**6},
        {"name": "a.txt", "pax_headers": {"comment": "a" * 10**6}},
    ],
    ids=["gnu name", "pax name", "pax attribute"],
)
def test_a_tar_header_that_expands_out_of_proportion_is_refused(unpacked, member):
    with pytest.raises(LabError, match="in a file's name or attributes"):
        unpacked(tarred(**member))


def test_a_zip_that_understates_a_size_is_not_believed(unpacked, tmp_path):
    size = 60 * 10**6
    lying = zipped({"zeros.jpg": bytes(size)}).replace(size.to_bytes(4, "little"), (100).to_bytes(4, "little"))
    with pytest.raises(LabError, match="damaged"):
        unpacked(lying)
    assert next(tmp_path.rglob("zeros.jpg")).stat().st_size <= 100


@pytest.mark.parametrize("data", [b"plain text", zipped({"a.txt": "text" * 100})[:-30], tarred("a", b"b" * 9999)[:60]])
def test_what_is_no_whole_archive_is_refused(unpacked, data):
    with pytest.raises(LabError, match="not a ZIP or tar archive, or it is damaged"):
        unpacked(data)


def test_a_tar_that_ends_with_a_spreadsheet_is_not_taken_for_a_zip(unpacked):
    plain = gzip.decompress(tarred("notes.xlsx", zipped({"sheet.xml": "text"})))
    assert [each.name for each in unpacked(plain).iterdir()] == ["notes.xlsx"]
