from pathlib import Path

import pytest

SAMPLE_GAME = Path(__file__).parents[2] / "shared" / "sample-game"


@pytest.fixture(scope="session")
def sample_game():
    """The folder of a real script with its words scrambled, which is kept beside the checkout."""
    if not SAMPLE_GAME.is_dir():
        pytest.skip("the sample game is not beside this checkout")
    return SAMPLE_GAME
