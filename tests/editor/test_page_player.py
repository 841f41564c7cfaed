"""The page's player, in a real browser."""

import re
import time
from urllib.parse import urlsplit

import pytest
from browser import held, open_page, pick, settle, write
from playwright.sync_api import expect

QUESTION = "Well?|prompt,yesno,1,2|"
NAMING = "Who?|letterprompt,0,3,@Name,8|"
REST = ["Yes it is.|next|More.", "No it is not.", "Hello, |string,0|."]


@pytest.fixture
def start(page, serve, tmp_path):
    def start(text, *rest, settings="", serve=serve):
        (tmp_path / "settext.toml").write_text(f'rules = "fit"\n{settings}')
        (tmp_path / "a.txt").write_text("\n".join([text, *(rest or REST)]), encoding="utf-8")
        open_page(page, address := serve("a.txt"))
        page.click("#play")
        return address

    return start


def expect_said(page, text):
    expect(page.locator("#spoken")).to_have_text(text, use_inner_text=True)


def frame_where(page, holds=lambda frame: True):
    def is_it(response):
        frame = response.json() if response.url.endswith("/step") else {}
        return "blits" in frame and holds(frame)

    return page.wait_for_event("response", is_it).json()


def calm_prompt(page):
    """Wait until a press counts as meant for the prompt."""
    frame_where(page, lambda frame: frame["prompt"] and not frame["prompt"]["is_hasty"])
    return settled_frame(page)


def settled_frame(page):
    """Return a frame that was asked for after all that has been done."""
    frame_where(page)
    return frame_where(page)


def place_of_last_option(page):
    """Return where in the window the frame's last letter is drawn."""
    frame, canvas = settled_frame(page), page.locator("#canvas").bounding_box()
    (_, x, y), (width, height) = frame["blits"][-1], frame["size"]
    across, down = (x + 2) / width, (y + 2) / height
    return canvas["x"] + across * canvas["width"], canvas["y"] + down * canvas["height"]


def as_screen(page, width, height, ratio):
    page.set_viewport_size({"width": width, "height": height})
    metrics = {"width": width, "height": height, "deviceScaleFactor": ratio, "mobile": False}
    page.context.new_cdp_session(page).send("Emulation.setDeviceMetricsOverride", metrics)


def click_as_of(page, timestamp, x, y, count):
    session = page.context.new_cdp_session(page)
    click = {"x": x, "y": y, "button": "left", "clickCount": count, "timestamp": timestamp}
    for kind in "mousePressed", "mouseReleased":
        session.send("Input.dispatchMouseEvent", {"type": kind, **click})


def requests_while_the_page_polls(page, name):
    """Count the requests of one kind over two of the page's polls."""
    seen = []
    page.wait_for_event("request", lambda it: it.url.endswith("/revision"))
    page.on("request", lambda it: it.url.endswith(f"/{name}") and seen.append(it))
    for _ in range(2):
        page.wait_for_event("request", lambda it: it.url.endswith("/revision"))
    return len(seen)


def test_the_mouse_hits_the_option_under_it_at_any_size(page, start):
    start(QUESTION)
    for screen in (1280, 720, 1), (400, 700, 3), (1900, 1000, 1.25):
        as_screen(page, *screen)
        page.click("#play")
        calm_prompt(page)
        page.click("#canvas", position={"x": 9, "y": 9})
        assert settled_frame(page)["wait"] == "prompt"
        page.mouse.move(*place_of_last_option(page))
        expect(page.locator("#options [aria-current=true]")).to_have_text("No")
        page.mouse.click(*place_of_last_option(page))
        expect_said(page, "No it is not.")
        sharpness = "canvas.width / canvas.clientWidth / devicePixelRatio"
        settled_frame(page)  # The last change of the page's layout may have asked for another size.
        assert page.evaluate(sharpness) == pytest.approx(1, abs=0.03)


def test_a_pixel_theme_is_enlarged_by_whole_pixels(page, start, tmp_path):
    (tmp_path / "look.toml").write_text("pixel = true")
    start(QUESTION, settings='theme = "look.toml"')
    for ratio in 1, 1.5:
        as_screen(page, 1400, 800, ratio)
        calm_prompt(page)
        zoom = page.evaluate(
            "canvas.getBoundingClientRect().width * devicePixelRatio / canvas.width"
        )
        assert zoom >= 2
        assert zoom == pytest.approx(round(zoom), abs=0.001)
        expect(page.locator("#canvas")).to_have_css("image-rendering", "pixelated")
    page.mouse.click(*place_of_last_option(page))
    expect_said(page, "No it is not.")


@pytest.mark.parametrize("then", ["|speed,0|Read me.|next|Not yet.", "|prompt,yesno,2,2|"])
def test_a_double_click_is_one_answer(page, start, then):
    start("Well?|prompt,yesno,2,1|", then, "Too far.")
    for is_in_picture, is_slow in (True, True), (True, False), (False, True), (False, False):
        page.click("#play")
        calm_prompt(page)
        button = page.locator("#options button").last.bounding_box()
        place = place_of_last_option(page) if is_in_picture else (button["x"] + 9, button["y"] + 9)
        first_at = time.time()
        for count, after in (1, 0), (2, 0.45):
            click_as_of(page, first_at + after, *place, count)
            if is_slow:
                settled_frame(page)
        frame = settled_frame(page)
        if "prompt" in then:
            assert frame["prompt"]["number"] == 2
        else:
            expect_said(page, "Read me.")
            assert frame["wait"] == "next"


def test_presses_that_reach_the_server_late_answer_no_prompt(page, start):
    start("One.|next|" + QUESTION)
    expect_said(page, "One.")
    with held(page, "step"):
        for _ in range(3):
            page.wait_for_event("request", lambda it: it.url.endswith("/revision"))
            page.keyboard.press("Enter")
    calm_prompt(page)
    page.keyboard.press("Enter")
    expect_said(page, "Yes it is.")


def test_each_field_of_a_row_plays(page, serve, tmp_path):
    (tmp_path / "EnemyTattle.txt").write_text("Moth@Pages@First.@Second.@Third.")
    open_page(page, serve("EnemyTattle.txt"))
    fields = page.locator("#play-fields button")
    for from_end, text in (1, "Third."), (2, "Second."):
        fields.nth(fields.count() - from_end).click()
        expect_said(page, text)
    page.focus("#text")
    page.keyboard.press("Control+End")
    page.keyboard.press("Control+Enter")
    expect_said(page, "Third.")
    expect(fields.last).to_have_attribute("aria-current", "true")


def test_a_name_is_composed_pasted_and_edited(page, start):
    start(NAMING)
    entry, session = page.locator("#entry"), page.context.new_cdp_session(page)
    expect(entry).to_be_focused()

    def compose(text):
        ends = dict.fromkeys(("selectionStart", "selectionEnd"), len(text))
        session.send("Input.imeSetComposition", {"text": text, **ends})

    for unfinished, text in ("みら", "ミラ"), ("´", "é"):
        before = settled_frame(page)["prompt"]["entry"]
        compose(unfinished)
        page.keyboard.press("Enter")  # It is the input method's.
        assert settled_frame(page)["prompt"]["entry"] == before
        session.send("Input.insertText", {"text": text})
    page.evaluate("navigator.clipboard.writeText('z x and more')")
    page.keyboard.press("Control+v")
    expect(entry).to_have_value("ミラéz x a")
    for key in "Backspace", "Backspace", "Home", "Delete", "L", "Enter":
        page.keyboard.press(key)
    expect_said(page, "Hello, Lラéz x.")
    expect(page.locator("#stage")).to_be_focused()


def test_neither_the_key_that_confirms_nor_hurrying_types_anything(page, start):
    start("One.|next|" + NAMING)
    for key in "z", " ":
        expect_said(page, "One.")
        page.keyboard.down(key)
        calm_prompt(page)
        page.keyboard.down(key)  # Held, it repeats.
        page.keyboard.up(key)
        page.keyboard.type(f"A{key}b\n")
        expect_said(page, f"Hello, A{key}b.")
        page.click("#play")

    expect_said(page, "One.")
    prompts = []

    def stop_at_the_prompt(route):
        """Keep the page at the moment that the prompt appears, however slow this machine is."""
        if not prompts:
            response = route.fetch()
            prompts.extend(filter(None, [response.json()["prompt"]]))
            route.fulfill(response=response)

    page.route("**/api/step", stop_at_the_prompt)
    page.keyboard.press("z")
    expect(page.locator("#entry")).to_be_focused()
    for key in "z", " ", "X", "Shift+Z", "o", "z":  # The X is under Caps Lock.
        page.keyboard.press(key)
    expect(page.locator("#entry")).to_have_value("Zoz")


def test_clicking_through_does_not_play_again_and_a_fault_takes_the_picture_away(page, start):
    start("One.")
    expect_said(page, "One.")
    page.click("#canvas")
    page.get_by_text("Play again").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator("#cover")).to_contain_text("The dialogue has ended.")

    page.click("text=Play again")
    expect(page.locator("#canvas")).to_be_visible()
    page.fill("#text", "Two.|nxt|")
    expect(page.locator("#cover")).to_contain_text("did you mean 'next'")
    expect(page.locator("#canvas")).to_be_hidden()
    page.fill("#text", "Two.")
    page.fill("#state", "flag.5")
    expect_said(page, "Two.")
    expect(page.locator("#status")).to_contain_text("An entry of State is left out.")


def test_a_tap_on_the_picture_opens_a_phones_keyboard(page, start):
    start("|numberprompt,0,3,1,1|")
    expect(page.locator("#entry")).to_have_attribute("inputmode", "numeric")
    page.focus("#state")
    page.click("#canvas")
    page.keyboard.type("4a2")
    expect(page.locator("#entry")).to_have_value("42")


def test_it_comes_into_view_whole_in_a_small_window(page, serve, tmp_path):
    options = "".join(f"-> Take the long road number {each} to the mill\n" for each in range(3))
    (tmp_path / "a.yarn").write_text(f"title: Start\n---\nOdo: Well?\n{options}===\n")
    page.set_viewport_size({"width": 400, "height": 700})
    open_page(page, serve("a.yarn"))
    page.keyboard.press("Control+Enter")
    expect(page.locator("#options button")).to_have_count(3)
    for each in page.locator("#canvas, #player button").all():
        expect(each).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("key", ["X", "ч"])
def test_letters_work_in_capitals_and_on_other_layouts(page, start, key):
    start("|speed,100|One.")
    expect(page.locator("#canvas")).to_be_visible()
    session = page.context.new_cdp_session(page)
    for kind in "keyDown", "keyUp":
        session.send("Input.dispatchKeyEvent", {"type": kind, "key": key, "code": "KeyX"})
    expect_said(page, "One.")


def test_the_pages_keys_work_in_the_player(page, start, tmp_path):
    start("One.")
    write(page, NAMING)
    page.keyboard.press("Control+Enter")
    expect(page.locator("#entry")).to_be_focused()
    page.keyboard.press("Control+s")
    expect(page.locator("#save-status")).to_contain_text("Saved")
    assert (tmp_path / "a.txt").read_text().startswith(NAMING)
    page.keyboard.press("Alt+ArrowDown")
    expect(page.locator("#text")).to_have_value(REST[0])
    expect(page.locator("#player")).to_be_hidden()
    settle(page)
    page.keyboard.press("Control+Enter")
    expect_said(page, "Yes it is.")
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()


def test_the_log_and_auto_advance(page, start):
    start("A|next|B|next|" + QUESTION)
    expect_said(page, "A")
    page.keyboard.press("u")
    expect_said(page, re.compile(r"Well\?\s+Yes \(1 / 2\)"))
    page.keyboard.press("ArrowDown")
    expect_said(page, "No (2 / 2)")
    page.keyboard.press("Shift+L")
    expect(page.locator("#spoken p")).to_have_text(["Log.", "A", "B", "Well?"])
    expect(page.locator("#options")).to_be_hidden()
    page.click("#backlog")
    expect(page.locator("#options button")).to_have_text(["Yes", "No"])


def test_it_starts_again_when_what_it_plays_changes(page, start, tmp_path):
    start("|string,0| says |call,1|", "one.")
    expect_said(page, "says one.")
    starts = []
    page.on("request", lambda it: it.url.endswith("/play") and starts.append(it))
    page.focus("#state")
    with held(page, "view"):
        page.keyboard.type("s")
        expect(page.locator("#canvas")).to_be_hidden()
    page.keyboard.type("tring.0=Mira")
    expect_said(page, "Mira says one.")
    expect(page.locator("#state")).to_be_focused()
    assert len(starts) < 4

    (tmp_path / "a.txt").write_text("|string,0| says |call,1|\ntwo.")
    expect_said(page, "Mira says two.")
    page.fill("#text", "a||b")
    expect_said(page, "a|b")
    expect(page.locator("#text")).to_be_focused()
    page.select_option("#rules", "game")
    expect(page.locator("#cover .message")).to_be_visible()
    expect(page.locator("#canvas")).to_be_hidden()
    pick(page, 1)
    expect(page.locator("#player")).to_be_hidden()


def test_it_follows_the_language(page, serve, tmp_path):
    for slot, text in (0, "Hello."), (4, "Hallo."):
        (folder := tmp_path / "Data" / f"Dialogues{slot}").mkdir(parents=True)
        (folder / "CommonDialogue.txt").write_text(text)
    open_page(page, serve("Data"))
    page.click("#play")
    expect_said(page, "Hello.")
    page.select_option("#language", "de")
    expect_said(page, "Hallo.")


def test_a_hidden_tab_and_a_finished_play_ask_for_nothing(page, start):
    start("One.")
    expect_said(page, "One.")
    # A headless tab is never hidden. The page's own polls stop then too, so count other things.
    steps = []
    hide = """hidden => {
        Object.defineProperty(document, "hidden", {value: hidden, configurable: true});
        document.dispatchEvent(new Event("visibilitychange"));
    }"""
    frames = "async () => { for (let n = 0; n < 20; n++) await new Promise(requestAnimationFrame) }"
    page.evaluate(hide, True)
    page.on("request", lambda it: it.url.endswith("/step") and steps.append(it))
    page.evaluate(frames)
    assert len(steps) <= 1
    page.evaluate(hide, False)
    page.keyboard.press("Enter")
    expect(page.locator("#cover")).to_contain_text("The dialogue has ended.")
    assert requests_while_the_page_polls(page, "step") == 0
    page.click("text=Play again")
    expect(page.locator("#canvas")).to_be_visible()


def test_tabs_play_at_once_and_a_lost_play_starts_again(page, start, restartable):
    address = start("One.|next|Two.", serve=restartable)
    other = page.context.new_page()
    open_page(other, address)
    other.click("#play")
    expect_said(other, "One.")
    other.keyboard.press("Enter")
    expect_said(other, "Two.")
    expect_said(page, "One.")
    other.close()

    with held(page, "step"):
        crowd = """async count => {
            const { ask } = await import("/static/common.js");
            while (count--) await ask("play", {});
        }"""
        page.evaluate(crowd, 17)  # One more than the server keeps.
    expect(page.locator("#status")).to_contain_text("started again")

    restartable.stop()
    expect(page.locator("#canvas")).to_be_hidden()
    open_page(page.context.new_page(), restartable("a.txt", "--port", urlsplit(address).port))
    page.bring_to_front()
    expect_said(page, "One.")


def test_the_wheel_pages_through_the_history_and_the_options(page, start):
    start("One.|next|Two.")
    frame_where(page, lambda frame: frame["wait"] == "next")
    page.click("#canvas")
    expect_said(page, "Two.")
    frame_where(page, lambda frame: frame["wait"] == "close")
    page.mouse.wheel(0, -120)
    expect_said(page, "One.")
    page.mouse.wheel(0, 120)
    expect_said(page, "Two.")
    page.click("#canvas", button="right")
    expect_said(page, "One.")
    write(page, QUESTION)
    assert calm_prompt(page)["prompt"]["selected"] == 0
    page.mouse.wheel(0, 120)
    assert calm_prompt(page)["prompt"]["selected"] == 1


def test_a_story_has_entry_a_timed_choice_and_rollback(page, serve, tmp_path):
    body = "Who? #input:name\nRun, {$name}! #timeout:600\n-> Swear #norollback\n  Sworn.\n"
    body += "-> Stay\n  <<boom>>\n  Stayed."
    (tmp_path / "a.yarn").write_text(f'title: Start\n---\n<<declare $name = "">>\n{body}\n===\n')
    open_page(page, serve("a.yarn"))
    page.click("#play")
    calm_prompt(page)
    expect(page.locator("#rollback")).to_be_disabled()
    page.keyboard.type("Bor\n")
    expect(page.locator("#spoken")).to_contain_text("Run, Bor!")
    expect(page.locator("#status")).to_contain_text("s left.")
    page.locator("#options button").last.press("Enter")
    expect_said(page, "Stayed.")
    page.keyboard.press("r")
    expect(page.locator("#options button")).to_have_text(["Swear", "Stay (chosen before)"])
    page.click("#rollback")
    expect(page.locator("#entry")).to_have_value("Bor")
    calm_prompt(page)
    page.keyboard.press("Enter")
    page.locator("#options button").first.press("Enter")
    expect_said(page, "Sworn.")
    expect(page.locator("#rollback")).to_be_disabled()
