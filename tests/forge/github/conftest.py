import pytest

from reviewbot.forge.forges import build_forge
from reviewbot.settings import load_settings
from tests.support.world import numbered_lines, ref_of


@pytest.fixture
def forge_kind():
    return "github"


@pytest.fixture
def mr(world):
    return world.merge_request({"app.py": numbered_lines(5)})


@pytest.fixture
def connect(world):
    """From a pull request to its `ChangeRequest`, with the variables as they are by then."""
    return lambda mr: build_forge("github", load_settings()).change(ref_of(mr))


@pytest.fixture
def change(connect, mr):
    return connect(mr)
