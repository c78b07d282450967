"""`Hearing` on the real engine."""

from pathlib import Path

import numpy as np
import pytest
import vizdoom

from hearing_plugin import Emitter, Hearing, HearingError
from hearing_plugin.tasks.maze_layout import generate_maze
from hearing_plugin.tasks.udmf import PLAYER_START, Room, Thing, map_wad, walls_of

WAIT, TURN, WALK = [0, 0], [1, 0], [0, 1]
ON_THE_LEFT = [Emitter("noise", at=(0, 200))]
NEXT_DOOR = [Emitter("noise", at=(300, -200))]


def two_rooms(**doorway):
    """The player's room and one to its east, joined at their north end."""
    return [
        Room([(-256, -256), (-256, 256), (100, 256), (100, 192), (100, -256)]),
        Room([(116, -256), (116, 192), (116, 256), (400, 256), (400, -256)]),
        Room([(100, 192), (100, 256), (116, 256), (116, 192)], **doorway),
    ]


def second_of_sound(game, emitters):
    hearing = Hearing(game, emitters)
    game.init()
    game.make_action(WAIT, 35)
    return hearing.listen()


@pytest.mark.parametrize("start_time", [1, 14])
def test_listen_returns_the_tics_since_the_last_call(new_game, start_time):
    game = new_game()
    game.set_episode_start_time(start_time)
    hearing = Hearing(game, ON_THE_LEFT)
    game.init()
    for tics in (4, 1, 10):
        game.make_action(TURN, tics)
        audio = hearing.listen()
        assert (audio.shape, audio.dtype) == ((630 * tics, 2), np.int16)
    assert hearing.listen().shape == (0, 2)


def test_a_source_on_the_left_is_heard_on_the_left(new_game, measure):
    audio = second_of_sound(new_game(), ON_THE_LEFT)
    assert 0.55 <= measure.time_difference(audio) <= 0.9
    assert measure.level_difference(audio) >= 6


def test_the_bearing_follows_the_player(new_game):
    game = new_game()
    hearing = Hearing(game, ON_THE_LEFT)
    game.init()
    game.make_action(TURN, 20)
    hearing.listen()
    turned = game.get_game_variable(vizdoom.GameVariable.ANGLE)
    assert turned > 20
    assert hearing.sources()[0].bearing == pytest.approx(90 - turned)


@pytest.mark.parametrize("opening", [{}, {"floor": 48, "ceiling": 80}], ids=["doorway", "window"])
def test_a_source_on_the_right_is_heard_through_an_opening_on_the_left(new_game, measure, opening):
    assert measure.level_difference(second_of_sound(new_game(two_rooms(**opening)), NEXT_DOOR)) > 3


def test_walls_need_not_be_marked_as_blocking(new_game):
    unmarked = new_game(two_rooms(), lambda wad: wad.replace(b"blocking = true;", b" " * 16))
    np.testing.assert_array_equal(
        second_of_sound(unmarked, NEXT_DOOR), second_of_sound(new_game(two_rooms()), NEXT_DOOR)
    )


def test_a_sealed_room_is_faint(new_game, measure):
    in_the_open = second_of_sound(new_game(), NEXT_DOOR)
    sealed = second_of_sound(new_game(two_rooms()[:2]), NEXT_DOOR)
    assert 20 <= measure.level(in_the_open) - measure.level(sealed) <= 45


def test_a_door_muffles_until_it_opens(new_game, measure):
    def tag_the_door(wad):
        return wad.replace(b"heightfloor = 0; heightceiling = 0;", b"id = 7;".ljust(35))

    game = new_game(two_rooms(ceiling=0), tag_the_door)
    hearing = Hearing(game, NEXT_DOOR)
    game.init()
    game.make_action(WAIT, 35)
    shut = hearing.listen()
    game.send_game_command("special Door_Open 7 64")
    for _ in range(2):
        game.make_action(WAIT, 35)
        opened = hearing.listen()
    assert measure.level(opened) - measure.level(shut) > 15


def test_a_new_episode_with_the_same_actions_gives_the_same_bytes(new_game):
    game = new_game(two_rooms())
    hearing = Hearing(game, NEXT_DOOR)
    game.init()

    def play():
        steps = []
        for action in [WALK, TURN, TURN, WALK, WALK] * 3:
            game.make_action(action, 4)
            steps.append(hearing.listen())
        return np.concatenate(steps)

    first = play()
    game.new_episode()
    assert first.any()
    assert play().tobytes() == first.tobytes()


@pytest.mark.parametrize(("action", "tics"), [(WALK, 12), (WAIT, 20)])
def test_a_new_episode_is_noticed_even_when_its_clock_is_not_behind(new_game, action, tics):
    game = new_game()
    hearing = Hearing(game, ON_THE_LEFT)
    game.init()
    game.make_action(WAIT, 12)
    hearing.listen()
    game.new_episode()
    game.make_action(action, tics)
    assert len(hearing.listen()) == 630 * tics


def test_the_last_step_of_an_episode_is_heard(new_game):
    game = new_game()
    game.set_episode_timeout(6)
    hearing = Hearing(game, ON_THE_LEFT)
    game.init()
    for _ in range(2):
        game.make_action(WAIT, 4)
        audio = hearing.listen()
    assert game.is_episode_finished()
    assert len(audio) == 2 * 630
    assert audio.std() > 100


def test_a_change_of_map_brings_its_walls(new_game):
    def paths_on(*maps):
        game = new_game()
        game.set_doom_scenario_path("")
        game.set_doom_game_path(str(Path(vizdoom.install_path, "freedoom2.wad")))
        hearing = Hearing(game, [Emitter("noise", at=(x, 256)) for x in range(0, 2000, 100)])
        game.init()
        for name in maps:
            game.set_doom_map(name)
            hearing.listen()
        return [source.path.tolist() for source in hearing.sources()]

    assert max(map(len, paths_on("map01"))) > 2
    assert paths_on("map02", "map01") == paths_on("map01")


def test_a_map_file_that_is_rewritten_brings_its_new_walls(new_game):
    game = new_game()
    hearing = Hearing(game, NEXT_DOOR)
    game.init()
    west, east, doorway = two_rooms()
    elsewhere = doorway._replace(outline=[(x, y + 999) for x, y in doorway.outline])
    points = []
    for middle in (doorway, elsewhere):
        Path("map.wad").write_bytes(map_wad([west, middle, east], [Thing(PLAYER_START, 0, 0)]))
        game.set_doom_map("file:map.wad")
        for _ in range(2):
            hearing.listen()
            game.make_action(WAIT)
        points.append(len(hearing.sources()[0].path))
    assert points == [4, 2]


def test_emitters_can_be_added_and_moved_without_a_gap(new_game):
    game = new_game()
    hearing = Hearing(game)
    game.init()
    game.make_action(WAIT, 35)
    hearing.listen()
    steps = []
    for step in range(10):
        hearing.emitters = [Emitter("noise", at=(500, 400 - 20 * step))]
        game.make_action(WAIT, 2)
        steps.append(hearing.listen())
    assert np.reshape(steps[2:], (-1, 2 * 63)).std(axis=1).min() > 100


def test_known_walls_sound_the_same_as_the_engines_without_asking_it(new_game):
    game = new_game(two_rooms())
    hearing = Hearing(game, NEXT_DOOR, walls=walls_of(two_rooms()))
    game.init()
    game.make_action(WAIT, 35)
    assert not game.is_sectors_info_enabled()
    expected = second_of_sound(new_game(two_rooms()), NEXT_DOOR)
    np.testing.assert_array_equal(hearing.listen(), expected)


def test_a_map_too_large_for_the_engine_to_report_is_refused(new_game):
    rooms = generate_maze(0, 33, 33).rooms
    shifted = [room._replace(outline=[(x - 99, y - 99) for x, y in room.outline]) for room in rooms]
    with pytest.raises(HearingError, match="walls="):
        second_of_sound(new_game(shifted), ON_THE_LEFT)


def test_hidden_positions_are_an_error_and_not_silence(new_game):
    game = new_game()
    game.add_game_args("+viz_nocheat 1")
    with pytest.raises(HearingError, match=r"(?s)viz_nocheat.*engine_audio=True"):
        second_of_sound(game, ON_THE_LEFT)


def test_calls_in_the_wrong_order_say_so(new_game):
    with pytest.raises(HearingError, match=r"game.init\(\) before listen"):
        Hearing(new_game()).listen()
    with pytest.raises(HearingError, match=r"listen\(\) before sources"):
        Hearing(new_game()).sources()
    game = new_game()
    game.init()
    with pytest.raises(HearingError, match="already started"):
        Hearing(game)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_rate": 48000}, "sample_rate must be one of"),
        ({"emitters": ON_THE_LEFT * 1025}, "emitters must be from 0 to 1,024"),
        ({"emitters": [Emitter("absent.wav", at=(0, 0))]}, "absent.wav"),
        ({"emitters": ON_THE_LEFT[0]}, "list of emitters"),
        ({"emitters": ["beacon"]}, "list of emitters"),
        ({"walls": [(0, 0, 1, 1), (0, 0)]}, "x1, y1, x2, y2"),
        ({"walls": [(0, 0, 1)]}, "x1, y1, x2, y2"),
        ({"walls": [(0, 0, 1, 10**400)]}, "x1, y1, x2, y2"),
        ({"walls": np.zeros((65_537, 4))}, "walls must be from 0 to 65,536"),
        ({"reverb": np.ones(2)}, "reverb must be one of"),
    ],
)
def test_bad_settings_are_refused_before_the_game_starts(new_game, options, message):
    with pytest.raises(HearingError, match=message):
        Hearing(new_game(), **options)


def test_the_step_that_reaches_the_exit_is_heard_once(new_game):
    game = new_game()
    hearing = Hearing(game, ON_THE_LEFT)
    game.init()
    game.make_action(WAIT, 4)
    hearing.listen()
    game.send_game_command("special Exit_Normal 0")
    game.make_action(WAIT, 4)
    audio = hearing.listen()
    assert (game.is_episode_finished(), game.get_episode_time()) == (True, 0)
    assert (len(audio), audio[:630].std() > 500) == (4 * 630, True)
    assert len(hearing.listen()) == 0


def test_a_game_that_is_closed_and_started_again_is_heard_from_its_beginning(new_game):
    game = new_game(two_rooms())
    hearing, heard = Hearing(game, NEXT_DOOR), []
    for _ in range(2):
        game.init()
        game.make_action(WAIT, 8)
        heard.append(hearing.listen())
        game.close()
    assert heard[0].any()
    np.testing.assert_array_equal(*heard)


def test_a_second_hearing_can_join_a_running_game_whose_walls_the_first_reads(new_game, hear):
    game = new_game(two_rooms())
    first = Hearing(game, NEXT_DOOR)
    game.init()
    hear(first, 2)
    second = Hearing(game, NEXT_DOOR)
    hear(second, 2)
    np.testing.assert_array_equal(second.sources()[0].path, first.sources()[0].path)
