"""A held direction steps again and again."""

_DELAY_SECONDS = 0.4
_STEP_SECONDS = 0.07
_LONGEST_FRAME = 0.1  # A stall must not throw the cursor down the list.


class Repeater:
    def __init__(self) -> None:
        self.direction = 0
        self._until_step = 0.0

    def hold(self, direction: int) -> None:
        self.direction, self._until_step = direction, _DELAY_SECONDS

    def steps(self, seconds: float) -> int:
        """Let time pass, and return how far to go."""
        self._until_step -= min(seconds, _LONGEST_FRAME)
        steps = 0
        while self._until_step <= 0:
            steps += self.direction
            self._until_step += _STEP_SECONDS
        return steps
