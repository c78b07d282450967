import contextlib

import pytest


@pytest.fixture
def full_disk():
    """A context in which no file can grow past so many bytes."""
    resource = pytest.importorskip("resource")

    @contextlib.contextmanager
    def full_at(size):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return full_at
