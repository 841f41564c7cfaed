from settext import Controls


def test_a_bark_goes_away_by_itself_and_takes_no_input():
    box = Controls()
    bark = box.bark("Fresh fish!", speaker="Ada")
    box.update(0.5)
    assert (bark.speaker, bark.text, box.active) == ("Ada", "Fresh fish!", False)
    assert not box.press("confirm")
    box.update(3)
    assert bark.finished
    assert not box.barks
