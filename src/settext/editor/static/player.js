// Keeps what plays in step with the page's state. A play is of one line, one set of inputs and one
// revision; when any of them changes, its picture goes at once, and it starts again or closes.
import { $, button, draw, element, inUnits } from "./common.js";
import { Play } from "./play.js";
import { listen, takeFocus } from "./player-input.js";
import { hasFocus, prepare, showCover, showFrame } from "./player-stage.js";
import { current, editorText, isPending, newJobs, selection, shown, state, update } from "./state.js";

const PAUSE_MILLISECONDS = 600;

// What stands for `state.play`: {wish, visit, place, causes, play, timer}.
let session = null;

const placeOf = ({ file, id }) => JSON.stringify([file, id]);
const isSettled = () => !isPending() && !newJobs().length && state.answer.revision === state.revision;

// Why there will be no play until something changes.
function obstacle(field) {
  const errors = current()?.errors ?? {};
  const refusal = state.outbox.find((job) => job.refusal)?.refusal;
  if (state.trouble) return "The play starts again when the preview answers.";
  if (state.failure || refusal) return state.failure?.message ?? refusal;
  if (!isSettled()) return null;
  const plays = shown()?.plays ?? [];
  if (!plays.length) return errors.file ?? errors.language ?? errors.text ?? "There is nothing here to play.";
  return field === null || plays.includes(field) ? null : `${field} has nothing to play now.`;
}

export function render() {
  const wish = state.play;
  drawFields(wish);
  $("player").hidden = !wish;
  if (!wish) return end();
  // Another language is another visit to the same line.
  if (session?.wish === wish && session.visit !== state.visit && session.place !== placeOf(state.inputs)) return close();

  const { rules, layout, language, state: entries } = state.inputs;
  const [whyNot, isReady] = [obstacle(wish.field), isSettled()];
  const causes = JSON.stringify([rules, layout, language, entries, editorText(), state.revision, whyNot, isReady]);
  const place = { visit: state.visit, place: placeOf(state.inputs) };
  if (session?.wish === wish && session.causes === causes) return void Object.assign(session, place);

  // Only a play that was asked for starts at once: the others wait for a pause in the typing.
  const isAsked = session?.wish !== wish || session.isAsked;
  end();
  session = { wish, causes, isAsked, ...place };
  showCover(whyNot ?? (isAsked ? "" : "Starting again…"), { isFault: Boolean(whyNot) });
  if (whyNot) session.isAsked = false;
  else if (isReady) session.timer = setTimeout(start, isAsked ? 0 : PAUSE_MILLISECONDS);
}

async function start(note = "") {
  const [own, play] = [session, new Play()];
  Object.assign(own, { play, isAsked: false });
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches ? "1" : "";
  const field = own.wish.field ?? "";
  prepare(play, [note, current().errors.state && "An entry of State is left out."]);
  const { fault, lost } = await play.run({ ...state.inputs, field, still }, showFrame);
  if (session !== own) return;
  own.play = null;
  if (lost) {
    showCover("Starting again…");
    own.timer = setTimeout(start, PAUSE_MILLISECONDS, "The preview had lost this play, so it has started again.");
  } else {
    showCover(fault ?? "The dialogue has ended.", { isFault: Boolean(fault), again: fault ? null : () => open() });
  }
}

function end() {
  clearTimeout(session?.timer);
  session?.play?.stop();
  session = null;
}

// A field of null is the first, whatever its name.
function open(field = state.play?.field ?? null) {
  update({ play: { field } });
  takeFocus();
  $("player").scrollIntoView({ block: "nearest" });
}

function close() {
  if (hasFocus()) $("play").focus({ preventScroll: true });
  update({ play: null });
}

function drawFields(wish) {
  const plays = shown()?.plays ?? [];
  draw($("play-fields"), plays.length > 1 ? plays : [], (names) =>
    names.map((name) => button(name, () => open(name), { ariaLabel: `Play ${name}` })));
  [...$("play-fields").children].forEach((each, index) => (each.ariaCurrent = Boolean(wish) && plays[index] === (wish.field ?? plays[0])));
}

function fieldAtCaret() {
  if (document.activeElement !== $("text") || !shown()) return undefined;
  const holdsCaret = ({ range }) => {
    const [start, end] = inUnits(selection().text, range);
    return start <= $("text").selectionStart && $("text").selectionStart <= end;
  };
  return shown().fields?.find((each) => holdsCaret(each) && shown().plays.includes(each.name))?.name;
}

$("player").before(element("div", { id: "play-fields", role: "group", ariaLabel: "Play a field" }));
listen(() => session?.play);
$("play").onclick = () => open();
$("stop").onclick = () => {
  close();
  $("play").focus();
};
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
  if (event.isComposing || event.defaultPrevented || event.target.closest("dialog")) return;
  event.preventDefault();
  if (!event.repeat) open(fieldAtCaret());
});
