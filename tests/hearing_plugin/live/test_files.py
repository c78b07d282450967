"""Configs and WADs, as people type and save them."""

from pathlib import Path

import pytest
import vizdoom

from hearing_plugin import HearingError, play
from hearing_plugin.live.files import choose_files
from hearing_plugin.live.settings import Match
from hearing_plugin.tasks.udmf import PLAYER_START, Room, Thing, map_wad

WAD = map_wad([Room([(-99, -99), (-99, 99), (99, 99), (99, -99)])], [Thing(PLAYER_START, 7, 0)])


def chosen(**terms):
    choose_files(game := vizdoom.DoomGame(), Match(**terms))
    return game


@pytest.mark.parametrize("name", ["mine/my.cfg", "MINE/My.CFG", "mine/MY"])
@pytest.mark.parametrize(
    "text",
    [
        "doom_scenario_path = ../Mäps/a b.wad\ndoom_skill = 1",
        "\ufeffdoom_scenario_path = ../Mäps/a b.wad\r\n\r\ndoom_skill = 1\r\n",
        "DoomScenarioPath=..\\mäps\\A B.WAD\nDOOM_SKILL = 1",
        "doom_scenario_path = {folder}/Mäps/a b\ndoom_skill = 1",
    ],
    ids=["plain", "Notepad's", "Windows path", "absolute"],
)
def test_a_config_leads_to_its_wad_however_it_is_written(folder, name, text):
    for each in ("mine", "Mäps"):
        Path(each).mkdir()
    Path("Mäps/a b.wad").write_bytes(WAD)
    Path("mine/my.cfg").write_bytes(text.format(folder=folder).encode())
    game = chosen(config=name)
    assert Path(game.get_doom_scenario_path()).samefile("Mäps/a b.wad")
    assert game.get_doom_skill() == 1


def test_a_name_that_fits_two_files_is_refused_unless_it_is_exact():
    Path("a.wad").write_bytes(WAD)
    if Path("A.wad").exists():
        pytest.skip("this file system tells no case from another")
    Path("A.wad").write_bytes(WAD)
    assert chosen(wad="A").get_doom_scenario_path().endswith("A.wad")
    with pytest.raises(HearingError, match=r"may be .*A\.wad or .*a\.wad"):
        chosen(wad="a.WAD")


@pytest.mark.parametrize("name", ["+quit", "-a b;é.wad"])
def test_a_wads_name_is_no_argument_to_the_engine(witness, name):
    Path(name).write_bytes(WAD)
    agent = witness(game_variables=["POSITION_X"])
    play(agent, wad=name, lockstep=True, minutes=0.001)
    assert agent.lives[0][0]["gamevariables"] == 7


@pytest.mark.parametrize(
    ("text", "cause"),
    [("doom_map = a;quit", "no map's name"), ("#" * 2**21, "over 1 MB"), ("a", "Mend the lines")],
    ids=["command", "huge", "nonsense"],
)
def test_a_bad_config_is_refused(text, cause):
    Path("a.cfg").write_text(text)
    with pytest.raises(HearingError, match=cause):
        chosen(config="a.cfg")


@pytest.mark.parametrize("typed", ["host:5029", "host", "host:", " host:5029 "])
def test_an_address_needs_no_port(typed):
    assert Match(join=typed).address == "host:5029"


def test_a_config_finds_the_game_that_comes_with_vizdoom_in_any_case():
    Path("a.cfg").write_text("doom_game_path = FREEDOOM1.WAD")
    assert Path(chosen(config="a").get_doom_game_path()).is_file()


def test_a_name_that_begins_with_a_tilde_need_not_be_a_users():
    Path("~no such user.wad").write_bytes(WAD)
    assert Path(chosen(wad="~no such user").get_doom_scenario_path()).samefile("~no such user.wad")


@pytest.mark.parametrize("name", ["bots.cfg", "Bots.cfg"])
def test_the_bots_that_are_added_are_ones_that_the_engine_has_read(witness, name):
    Path(name).write_text('{\nname "[X]Zed!"\n}\n')
    result = play(witness(), bots=1, lockstep=True, minutes=0.01)
    expected = "[X]Zed!" if Path("bots.cfg").exists() else "Rambo"
    assert [bot.name for bot in result.others] == [expected]
