"""The two logs side by side, a cycle at a time."""

from collections.abc import Iterator
from typing import NamedTuple

from robocup_bridge.logs.rcg import Show
from robocup_bridge.logs.rcl import Page


class Cycle(NamedTuple):
    steps: int  # Since the previous one. 0 for calls that the server stamps between two cycles.
    teams: tuple[bytes, ...]
    show: Show | None  # None where the logs cannot tell what was seen when a command was sent.
    page: Page


def align(shows: Iterator[Show], pages: Iterator[Page]) -> Iterator[Cycle]:
    """Every cycle that either log mentions, for as long as both go on."""
    show, page = next(shows, None), next(pages, None)
    time = stoppage = 0
    shown_time = -1
    while show and page:
        show_stamp, page_stamp = (show.time, show.stoppage), (page.time, page.stoppage or 0)
        stamp = min(show_stamp, page_stamp)
        steps = stamp[1] - stoppage if stamp[0] == time else stamp[0] - time + stamp[1]
        its_page = page if stamp == page_stamp else Page(*stamp, [], [], [])
        if stamp == show_stamp:
            following = next(shows, None)
            is_still = show.stoppage or (following and following.stoppage)
            is_placed = page.stoppage is not None or not is_still
            yield Cycle(max(steps, 1), show.teams, show if is_placed else None, its_page)
            shown_time, (time, stoppage) = show.time, stamp
            show = following
        elif page.time == shown_time and not page.sent:
            yield Cycle(0, show.teams, None, page)
        else:
            yield Cycle(max(steps, 1), show.teams, None, page)
            time, stoppage = stamp
        if stamp == page_stamp:
            page = next(pages, None)
