import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robocup_bridge import parse, render_views
from robocup_bridge.pictures import views


def draw(objects, side="l", team="Us"):
    return render_views(parse(f"(see 1 {objects})".encode()), side, team)


def has(image, role):
    return (image == views.COLOURS[role]).all(axis=-1).any()


def ball_centre(image):
    """Where the pixels are that lie between grass and white, weighted by how white they are."""
    cover = (image - np.array(views.GRASS)) / (255 - np.array(views.GRASS))
    weights = np.where(np.ptp(cover, axis=-1) < 0.02, cover[..., 0], 0)
    rows, columns = np.indices(weights.shape) + 0.5
    return np.average(columns, weights=weights), np.average(rows, weights=weights)


def test_both_views_are_256_pixels_of_rgb():
    assert [(view.shape, view.dtype) for view in draw("((b) 1 0)")] == [
        ((256, 256, 3), np.uint8)
    ] * 2


@given(st.integers(5, 45), st.integers(-180, 180))
def test_the_zoomed_view_places_the_ball_to_a_twentieth_of_a_pixel(decimetres, degrees):
    _, zoomed = draw(f"((b) {decimetres / 10} {degrees})")
    reach, bearing = decimetres * 2.56, math.radians(degrees)
    expected = 128 + reach * math.sin(bearing), 128 - reach * math.cos(bearing)
    assert ball_centre(zoomed) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("degrees", [-1, 0, 1])
def test_one_degree_shows_in_the_full_view_even_with_a_player_under_the_ball(degrees):
    full, _ = draw(f'((b) 6 {degrees}) ((p "Them") 6 15) ((f c) 6.5 -10)')
    expected = 128 + 12 * math.sin(math.radians(degrees)), 238
    assert ball_centre(full) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(
    ("name", "side", "role"),
    [
        ("b", "l", views.BALL),
        ("B", "l", views.BALL),
        ('p "Us" 3', "l", views.TEAMMATE),
        ('p "Us2" 3', "l", views.OPPONENT),
        ("p", "l", views.STRANGER),
        ("g l", "l", views.OWN_GOAL),
        ("g r", "l", views.OPPOSING_GOAL),
        ("g l", "r", views.OPPOSING_GOAL),
        ("g r", "r", views.OWN_GOAL),
        ("f g r t", "l", views.FLAG),
    ],
)
def test_each_kind_of_object_has_its_own_colour_in_both_views(name, side, role):
    for view in draw(f"(({name}) 4 20)", side):
        assert [r for r in range(views.FLAG, len(views.COLOURS)) if has(view, r)] == [role]


def test_the_goal_line_passes_through_the_goal():
    # From a real match: the server tells a line by where the line of sight crosses it.
    line, _ = draw("((l r) 58.6 69)")
    goal, _ = draw("((g r) 54.6 -18)")
    row, column = np.argwhere((goal == views.COLOURS[views.OPPOSING_GOAL]).all(axis=-1)).mean(0)
    rows = np.flatnonzero((line[:, round(column)] != views.GRASS).any(axis=-1))
    assert rows.mean() == pytest.approx(row, abs=2)


@pytest.mark.parametrize("degrees", [0, 90, -90])
def test_a_line_along_an_axis_crosses_the_whole_view(degrees):
    _, zoomed = draw(f"((l t) 2 {degrees})")
    drawn = (zoomed == views.COLOURS[views.LINE]).all(axis=-1)
    assert (drawn[:, 128] if degrees == 0 else drawn[76]).all()


@pytest.mark.parametrize("numbers", ["110 45", "45"], ids=["far", "distance not told"])
def test_an_object_out_of_frame_is_at_the_edge_of_the_full_view_on_its_bearing(numbers):
    full, zoomed = draw(f"((b) {numbers})")
    assert ball_centre(full) == pytest.approx((251, 127), abs=0.05)
    assert not has(zoomed, views.BALL)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e38, -3e38])
@pytest.mark.parametrize("measure", ["distance", "direction"])
def test_a_wild_number_spoils_only_its_own_object(measure, value):
    see = parse(b"(see 1 ((l t) 2 30) ((p) 2 30) ((b) 3 0))")
    see.objects[measure][:2] = value
    _, zoomed = render_views(see, "l", "Us")
    assert ball_centre(zoomed) == pytest.approx((128, 51.2), abs=0.05)


def test_a_wrong_side_or_message_is_refused():
    with pytest.raises(ValueError, match="'l' or 'r'"):
        draw("((b) 1 0)", side="left")
    with pytest.raises(TypeError, match="Only a See"):
        render_views(parse(b"(think)"), "l", "Us")
