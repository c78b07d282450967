"""Maps of every kind, live and static."""

import struct
import sys
from pathlib import Path

import numpy as np
import pytest
import vizdoom

from hearing_plugin import Emitter, Hearing, HearingError
from hearing_plugin.engine.sectors import SharedSectors
from hearing_plugin.tasks.udmf import PLAYER_START, Room, Thing, map_wad
from hearing_plugin.wads.archives import pack_wad

ALONG_A_LINE = [Emitter("noise", at=(x, 256)) for x in range(0, 2000, 100)]
ELL = [(-128, -128), (-128, 512), (512, 512), (512, 256), (128, 256), (128, -128)]


def binary_map(is_hexen):
    """An L-shaped room, in Doom's format or in Hexen's."""
    sides = range(len(ELL))
    if is_hexen:
        things = struct.pack("<7h6x", 0, 0, 0, 0, 0, PLAYER_START, 0x7E7)
        lines = [struct.pack("<3h6x2h", i, (i + 1) % len(ELL), 1, i, -1) for i in sides]
    else:
        things = struct.pack("<5h", 0, 0, 0, PLAYER_START, 7)
        lines = [struct.pack("<7h", i, (i + 1) % len(ELL), 1, 0, 0, i, -1) for i in sides]
    lumps = {
        "MAP01": b"",
        "THINGS": things,
        "LINEDEFS": b"".join(lines),
        "SIDEDEFS": struct.pack("<4x8s8s8sh", b"-", b"-", b"STARTAN2", 0) * len(ELL),
        "VERTEXES": np.array(ELL, "<i2").tobytes(),
        "SECTORS": struct.pack("<2h8s8s3h", 0, 128, b"FLOOR0_1", b"CEIL3_5", 200, 0, 0),
    }
    return pack_wad([*lumps.items(), *[("BEHAVIOR", b"ACS\0" + bytes([8] + [0] * 11))] * is_hexen])


def paths(hearing):
    hearing.game.make_action([], 2)
    hearing.listen()
    return [source.path.tolist() for source in hearing.sources()]


@pytest.mark.parametrize("static_geometry", [False, True])
@pytest.mark.parametrize(
    "wad",
    [binary_map(False), binary_map(True), map_wad([Room(ELL)], [Thing(PLAYER_START, 0, 0)])],
    ids=["Doom", "Hexen", "UDMF"],
)
def test_sound_bends_round_a_corner_in_each_map_format(new_game, wad, static_geometry):
    game = new_game(edit=lambda _: wad)
    hearing = Hearing(game, [Emitter("noise", at=(400, 300))], static_geometry=static_geometry)
    game.init()
    np.testing.assert_allclose(paths(hearing)[0], [(400, 300), (128, 256), (0, 0)], atol=0.1)


def test_static_geometry_follows_the_map_in_play_however_it_was_chosen(new_game):
    pair = []
    for static_geometry in (False, True):
        game = new_game()
        game.set_doom_scenario_path("")
        game.add_game_args("-nomonsters")
        pair.append(Hearing(game, ALONG_A_LINE, static_geometry=static_geometry))
        game.init()
    Path("ell.wad").write_bytes(binary_map(False))
    seen = []
    for change in (
        lambda game: None,
        lambda game: game.set_doom_map("map02"),
        lambda game: game.send_game_command("map map03"),
        lambda game: game.set_doom_map("file:ell.wad"),
    ):
        for hearing in pair:
            change(hearing.game)
        live, static = map(paths, pair)
        assert static == live not in seen
        seen.append(live)


TUNNEL = b"ceilingplane_a=-0.5; ceilingplane_b=0.0; ceilingplane_c=-1.0; ceilingplane_d=628.0;"


@pytest.mark.parametrize("ceiling", [b"", TUNNEL], ids=["ramp", "tunnel"])
def test_a_slope_is_not_taken_for_a_shut_door(new_game, ceiling):
    def tilt(wad):
        plane = b"floorplane_a=0.5; floorplane_b=0.0; floorplane_c=1.0; floorplane_d=-500.0;"
        text = wad[12:-48].replace(b"heightfloor = 1;", plane + ceiling)
        return pack_wad([("MAP01", b""), ("TEXTMAP", text), ("ENDMAP", b"")])

    near = Room([(-128, -128), (-128, 128), (1000, 128), (1000, -128)])
    far = Room([(1000, -128), (1000, 128), (1200, 128), (1200, -128)], floor=1)
    game = new_game([near, far], tilt)
    game.set_sectors_info_enabled(True)
    hearing = Hearing(game, [Emitter("noise", at=(1024, 0))])
    game.init()
    paths(hearing)
    assert game.get_state().sectors[1].floor_height > 128
    assert hearing.sources()[0].gain == pytest.approx(64 / 1024)


def test_a_taller_room_rings_longer(new_game, hear, measure):
    tails = []
    for ceiling in (64, 512):
        game = new_game([Room([(x * 3, y * 3) for x, y in ELL], ceiling=ceiling)])
        hearing = Hearing(game, [Emitter("noise", at=(100, 0))], walls=False)
        game.init()
        hear(hearing, 35)
        hearing.emitters = []
        tails.append(measure.by_tic(hear(hearing, 20))[-1])
    assert tails[1] > 10 * tails[0]


@pytest.mark.parametrize("name", ["freedoom1 e1m1", "freedoom2 map12"])
def test_a_freedoom_map_is_heard(new_game, hear, name):
    wad, map_name = name.split()
    game = new_game()
    game.set_doom_scenario_path("")
    game.set_doom_game_path(f"{vizdoom.install_path}/{wad}.wad")
    game.set_doom_map(map_name)
    hearing = Hearing(game, [*ALONG_A_LINE, Emitter("noise", actor="DoomImp")])
    game.init()
    assert hear(hearing, 40, [1, 1], skip=4).std() > 1
    assert max(len(source.path) for source in hearing.sources()) > 3


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows the engine's memory")
def test_the_engines_memory_gives_the_sound_that_states_do_and_spares_them(
    new_game, hear, monkeypatch
):
    def play():
        game = new_game()
        game.set_doom_scenario_path("")
        hearing = Hearing(game, ALONG_A_LINE)
        game.init()
        audio = [hear(hearing, 8, skip=4)]
        shut = hearing.walls()[1].tolist()
        for tag in range(1, 6):
            game.send_game_command(f"special Door_Open {tag} 16")
        audio.append(hear(hearing, 16, skip=4))
        assert hearing.walls()[1].tolist() != shut
        game.set_doom_map("map02")
        audio.append(hear(hearing, 8, skip=4))
        return np.concatenate(audio), game.get_state().sectors

    from_memory, spared = play()
    monkeypatch.setattr(SharedSectors, "open", lambda game: None)
    from_states, copied = play()
    np.testing.assert_array_equal(from_memory, from_states)
    assert spared is None
    assert copied


def test_a_maps_name_is_never_a_command_to_the_second_engine(new_game):
    game = new_game(edit=lambda wad: wad.replace(b"MAP01\0\0\0", b"A;QUIT\0\0"))
    hearing = Hearing(game, ALONG_A_LINE, static_geometry=True)
    game.init()
    game.set_doom_map('"a;quit"')
    with pytest.raises(HearingError, match="cannot be asked for the map"):
        hearing.listen()
