"""Finding what is free on a screen."""

from itertools import product

from settext.draw.geometry import Rect, free_spaces


def test_free_spaces_are_all_that_is_left():
    screen, taken = Rect(0, 0, 12, 9), [Rect(2, 5, 8, 3), Rect(3, 3, 2, 3), Rect(10, -2, 5, 4)]
    spaces = free_spaces(screen, taken)
    for x, y in product(range(12), range(9)):
        assert any(each.holds(x, y) for each in spaces) != any(each.holds(x, y) for each in taken)
    assert Rect(5, 0, 5, 5) in spaces
