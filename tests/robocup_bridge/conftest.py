import pytest

import playsense
from robocup_bridge import SoccerPolicy


@pytest.fixture(scope="session")
def krislet():
    return SoccerPolicy(playsense.shipped("krislet"))
