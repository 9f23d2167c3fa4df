from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pydantic import TypeAdapter

from inference.geo import Location, footprint, locate_box
from inference.media.metadata import Metadata, read_metadata
from inference.media.metadata.read import interpret
from inference.media.metadata.tags import Tags, read_tags
from inference.media.metadata.xmp import flatten
from tests.inference.drones import dji, packet, picture, read
from tests.shared import sample

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL", "error::RuntimeWarning")
seeded = settings(derandomize=True, deadline=None, max_examples=60)

SAMPLES = [
    "stills/dji_phantom4rtk_fc6310r_nadir_resized.jpg",
    "stills/parrot_anafi_zero_gps_resized.jpg",
    "stills/sensefly_soda_resized.jpg",
    "thermal/dji_h20n_oblique_lrf_zoom8.jpg",
    "geolocation/skydio2_catalina.jpg",
]
numbers = st.floats() | st.integers() | st.sampled_from([0, 1, -1, 90, 1e-300, 1e308])
values = numbers | st.binary(max_size=8) | st.text(max_size=8) | st.lists(numbers, max_size=4).map(tuple)
texts = numbers.map(str) | st.text(max_size=8) | st.sampled_from(["1/0", "undef", "1,2", "0,0,0,0,0,0,0,0,0"])


def assert_usable(metadata):
    adapter = TypeAdapter(Metadata)
    assert adapter.validate_json(adapter.dump_json(metadata)) == metadata  # NaN would not come back
    assert min(metadata.camera.lens.focal_xy) > 0
    location = locate_box(metadata, "smoke", (10, 10, 50, 90))
    assert (location is None) == (metadata.pose is None)
    if location:
        assert TypeAdapter(Location).validate_json(TypeAdapter(Location).dump_json(location)) == location
        assert all(abs(lat) <= 90 for _, lat in footprint(metadata) or [])


@pytest.mark.parametrize("name", SAMPLES)
@seeded
@given(block=st.sampled_from(["exif", "xmp"]), data=st.data())
def test_damaged_bytes_never_raise(name, block, data):
    with Image.open(sample(f"drone/{name}")) as original:
        blocks = {key: bytearray(original.info[key][:4000]) for key in ("exif", "xmp")}
    for _ in range(data.draw(st.integers(1, 12))):
        blocks[block][data.draw(st.integers(0, min(len(blocks[block]), 1500) - 1))] = data.draw(st.integers(0, 255))
    blocks[block] = blocks[block][: data.draw(st.sampled_from([7, 20, 300, 900, 4000]))]
    image = Image.new("L", (120, 90))
    image.info = {key: bytes(value) for key, value in blocks.items()}
    assert_usable(read_metadata(image))


@pytest.mark.parametrize("name", [*SAMPLES, "thermal/micasense_altum_centikelvin.tif"])
@seeded
@given(data=st.data())
def test_nonsense_in_any_tag_never_raises(name, data):
    with Image.open(sample(f"drone/{name}")) as original:
        tags = read_tags(original)
    exif = data.draw(st.dictionaries(st.sampled_from(sorted(tags.exif)), values, min_size=6))
    xmp = data.draw(st.dictionaries(st.sampled_from(sorted(tags.xmp)), texts, min_size=4))
    assert_usable(interpret(Tags(tags.exif | exif, tags.xmp | xmp), original.size, None, None))


@seeded
@given(st.integers(0, 200))
def test_a_packet_cut_short_yields_only_whole_values(length):
    tags = {name: str(value) for name, value in dji("+123.45", "-67.89", RelativeAltitude="+101.5").items()}
    assert flatten(packet(tags).decode()[:length]).items() <= tags.items()


def test_one_malformed_value_does_not_cost_the_pose():
    assert read(picture(xmp={"drone-dji:SelfData": "Smith & Sons <3"} | dji(10, -20))).pose.pitch == -20


def test_lists_and_structs_are_flattened():
    bands = "<c:Band><rdf:Seq><rdf:li>a&amp;b</rdf:li><rdf:li>c</rdf:li></rdf:Seq></c:Band>"
    assert flatten(f"{bands}<s:Focal s:X='1'/><s:Gain>2</s:Gain>") == {
        "c:Band": "a&b,c",
        "s:Focal/X": "1",
        "s:Gain": "2",
    }


def test_reading_decodes_no_pixels():
    file = BytesIO()
    Image.new("L", (40, 30)).save(file, "PNG")
    image = Image.open(file)
    assert read_metadata(image).camera.size_wh == (40, 30)
    assert image.tile
