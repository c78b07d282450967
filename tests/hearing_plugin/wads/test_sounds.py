"""Finding a game's sounds in its files, as people pack and write them."""

import contextlib
import io
import struct
import tracemalloc
import zipfile

import pytest
import vizdoom
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hearing_plugin import HearingError
from hearing_plugin.wads.archives import entries, pack_wad
from hearing_plugin.wads.loaded import Lumps
from hearing_plugin.wads.sndinfo import SoundNames
from hearing_plugin.wads.sounds import WadSounds, unpack_dmx

SNDINFO = """
// A mod's sounds.
Mod/Bang    BANG   ; The old way to comment.
"mod/long"  "sounds/far/long name.ogg"
/* mod/bang NOTHING */
$random mod/any
{
    mod/long mod/bang
}
$limit mod/bang 4 256.0 $volume mod/bang 0.5 mod/split
  BANG
$ambient 1 mod/bang point continuous 1.0
$ifhexen
mod/bang NOTHING
$endif
$playersound player female *jump BANG
$include more
"""


def sounds_of(scenario, *others):
    game = vizdoom.DoomGame()
    game.set_doom_scenario_path(str(scenario))
    game.add_game_args(" ".join(["-file", *map(str, others), "+freelook 1"]))
    return WadSounds(Lumps(game))


@pytest.mark.parametrize("kind", ["pk3", "folder"])
@pytest.mark.parametrize("text", [SNDINFO, "\ufeff" + SNDINFO.strip().replace("\n", "\r\n")])
def test_a_mods_names_lead_to_its_lumps(tmp_path, kind, text):
    path = tmp_path / "mod.pk3"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("SNDINFO.txt", text)
        archive.writestr("more.txt", "mod/more bang")
        archive.writestr("sounds/BANG.wav", "bang")
        archive.writestr("sounds/far/long name.ogg", "long")
        archive.writestr("graphics/dspistol.png", "no sound")
        if kind == "folder":
            archive.extractall(path := tmp_path / "mod")
    sounds = sounds_of(path)
    assert sounds.find("MOD/BANG") == (b"bang", 0.5)
    assert sounds.find("mod/any") == sounds.find("mod/long") == (b"long", 1)
    assert sounds.find('player"1"*jump') == sounds.find("mod/more") == (b"bang", 1)
    assert sounds.find("mod/split") == (b"bang", 1)
    assert unpack_dmx(sounds.find("weapons/pistol").data) is not None
    assert sounds.find("mod/absent") is None


def test_later_files_overrule_earlier_ones(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.wad").write_bytes(pack_wad([("DSPISTOL", name.encode())]))
    assert sounds_of(tmp_path / "a.wad").find("weapons/pistol").data == b"a"
    assert sounds_of(tmp_path / "a", tmp_path / "b.wad").find("weapons/pistol").data == b"b"


@pytest.mark.parametrize(
    ("contents", "message"),
    [(None, "absent"), (pack_wad([("A", b"1")])[:-3], "damaged"), (b"7z\xbc\xaf", r"\.pk3")],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, contents, message):
    if contents:
        (tmp_path / "mod.wad").write_bytes(contents)
    with pytest.raises(HearingError, match=rf"mod\.wad.*{message}"):
        sounds_of(tmp_path / "mod.wad")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(max_size=60), st.sampled_from([b"", b"PWAD\1\0\0\0\x0c\0\0\0", b"\3\0"]))
def test_any_bytes_are_read_or_refused(tmp_path, noise, start):
    (tmp_path / "a.wad").write_bytes(start + noise)
    with contextlib.suppress(HearingError):
        for entry in entries(tmp_path / "a.wad"):
            assert entry.read() in start + noise
    assert (found := unpack_dmx(start + noise)) is None or len(found[0]) <= len(noise)


def test_names_that_go_round_in_a_circle_lead_nowhere():
    names = SoundNames("doom", include=lambda name: b"$include self\n$alias b a")
    names.read(b"$alias a b\n$include self")
    assert names.lump_for("a") is None


def test_lumps_may_include_each_other_to_any_depth_without_a_crash():
    names = SoundNames("doom", include=lambda name: f"a{name} b\n$include {name}x".encode())
    names.read(b"$include x")
    assert names.lump_for("axx") == "b"


def zipped(data, packing):
    with zipfile.ZipFile(file := io.BytesIO(), "w", packing) as archive:
        archive.writestr("a", data)
    return bytearray(file.getvalue())


PACKINGS = [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


@pytest.mark.parametrize("packing", PACKINGS)
def test_a_pk3_with_any_byte_changed_is_read_or_refused(tmp_path, packing):
    whole, path = zipped(b"lump" * 9, packing), tmp_path / "a.pk3"
    path.write_bytes(whole)
    assert [entry.read() for entry in entries(path)] == [b"lump" * 9]
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 0x8F]) + whole[at + 1 :])
        with contextlib.suppress(HearingError):
            assert all(len(entry.read()) <= entry.size for entry in entries(path))


@pytest.mark.parametrize("packing", PACKINGS[:2])
def test_a_lump_that_lies_about_its_size_is_not_unpacked(tmp_path, packing):
    data = zipped(bytes(2**23), packing)
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 10)
    (tmp_path / "a.pk3").write_bytes(data)
    tracemalloc.start()
    try:
        with contextlib.suppress(HearingError):
            next(entries(tmp_path / "a.pk3")).read()
        assert tracemalloc.get_traced_memory()[1] < 2**22
    finally:
        tracemalloc.stop()


def test_too_many_lumps_and_too_much_text_are_refused(tmp_path):
    path = tmp_path / "a.wad"
    path.write_bytes(struct.pack("<4sII", b"PWAD", 2**19 + 1, 12) + bytes(2**23 + 16))
    with pytest.raises(HearingError, match="over 524288 lumps"):
        sounds_of(path)
    path.write_bytes(pack_wad([("SNDINFO", b" " * 2**22)]))
    with pytest.raises(HearingError, match="SNDINFO lumps hold over 4 MB"):
        sounds_of(path)
