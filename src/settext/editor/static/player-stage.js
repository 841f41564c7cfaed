// The player's markup, and its frames. The engine does all typing and layout; this copies pictures.
import { $, button, draw, element } from "./common.js";
import { choose, showEntry, takeFocus, tap } from "./player-input.js";

const EVENTS_SHOWN = 6;
const HELP = "Player. Enter confirms, Left goes back, R takes the last answer back, X skips, Up and Down choose, L opens the log, U turns auto-advance on and off.";

let play = null;
let notes = [];
let events = [];
let pixelsAsked = 0;

function keyButton(id, label, key) {
  const made = button(label, (event) => tap(event, id), { id, title: key });
  made.append(element("kbd", { ariaHidden: true }, key));
  return made;
}

$("player").append(
  element("div", { id: "stage", tabIndex: 0, role: "application", ariaLabel: HELP },
    element("canvas", { id: "canvas", hidden: true }),
    element("div", { id: "cover", role: "status" })),
  element("div", { id: "player-keys" },
    keyButton("back", "Back", "←"),
    keyButton("rollback", "Roll back", "R"),
    keyButton("confirm", "Confirm", "Enter"),
    keyButton("skip", "Skip", "X"),
    keyButton("backlog", "Log", "L"),
    keyButton("auto", "Auto", "U"),
    button("Close", null, { id: "stop" })),
  element("div", { id: "options", role: "group", ariaLabel: "Options" }),
  element("input", {
    id: "entry", hidden: true, dir: "auto", enterKeyHint: "done", placeholder: "Type the answer, then confirm",
    autocomplete: "off", autocapitalize: "off", spellcheck: false,
  }),
  element("p", { id: "status", className: "quiet" }),
  element("div", { id: "spoken", className: "unseen", ariaLive: "polite" }),
);

export const hasFocus = () => $("player").contains(document.activeElement);

// Takes the picture away, with all that belongs to it.
export function showCover(text, { isFault = false, again = null } = {}) {
  if (hasFocus() && document.activeElement !== $("stop")) $("stage").focus({ preventScroll: true });
  play = null;
  $("canvas").hidden = $("entry").hidden = true;
  $("canvas").width = 0;
  const message = text && element("p", { className: isFault ? "message" : "" }, text);
  $("cover").replaceChildren(...[message, again && button("Play again", again)].filter(Boolean));
  showOptions(null);
  showKeys(null);
  if (again) return; // The last words and events of a play that has ended still hold.
  $("spoken").replaceChildren();
  $("status").replaceChildren();
}

export function prepare(next, remarks) {
  [play, notes, events, pixelsAsked] = [next, remarks, [], 0];
  fitCanvas();
}

export function showFrame(frame, before) {
  const canvas = $("canvas");
  const [width, height] = frame.size;
  if (!before) $("cover").replaceChildren();
  const isResized = canvas.hidden || width !== canvas.width || height !== canvas.height;
  if (isResized) {
    Object.assign(canvas, { width, height, hidden: false });
    $("stage").style.aspectRatio = `${width} / ${height}`;
    fitCanvas();
  }
  // Most frames are as the last, and painting one makes the browser compose the page anew.
  if (isResized || Object.keys(frame.stamps).length || String(frame.blits) !== String(before?.blits)) {
    const context = canvas.getContext("2d");
    context.clearRect(0, 0, width, height);
    for (const [number, x, y] of frame.blits) context.drawImage(play.stamps.get(number), x, y);
  }

  const said = news(frame, before);
  if (said.length) $("spoken").replaceChildren(...said.map((text) => element("p", {}, text)));
  showOptions(frame.prompt);
  showField(frame.prompt, frame.prompt?.number !== before?.prompt?.number);
  showKeys(frame);
  events = [...events, ...frame.events].slice(-EVENTS_SHOWN);
  const parts = [...notes, status(frame), events.length && `Events: ${events.join(", ")}.`];
  draw($("status"), [parts, Boolean(before)], () => parts.filter(Boolean).join(" "));
}

// A screen reader has the question once. After that it gets the option, and a field speaks for itself.
function news({ said, backlog, prompt }, before) {
  if (backlog && !before?.backlog) return ["Log.", ...backlog];
  if (!prompt || prompt.number !== before?.prompt?.number) return said;
  return prompt.options.length ? said.slice(-1).map((text) => text.split("\n").at(-1)) : [];
}

function status(frame) {
  if (frame.backlog || frame.wait === "finished") return "";
  if (frame.prompt?.seconds_left) return `${Math.ceil(frame.prompt.seconds_left)} s left.`;
  if (frame.history) return `History: ${frame.history.join(" / ")}.`;
  return frame.wait && frame.why_not_back ? `No going back: ${frame.why_not_back}.` : "";
}

function showOptions(prompt) {
  const options = prompt?.options ?? [];
  if ($("options").contains(document.activeElement) && !options.length) takeFocus();
  draw($("options"), [prompt?.number, options], () =>
    options.map(({ index, label, enabled }) => {
      const text = (label || "(no text)") + (index === prompt.previous ? " (chosen before)" : "");
      return button(text, (event) => choose(event, index), { disabled: !enabled, dir: "auto" });
    }));
  options.forEach(({ index }, at) => ($("options").children[at].ariaCurrent = index === prompt.selected));
}

function showField(prompt, isNewPrompt) {
  const [entry, hadFocus] = [$("entry"), hasFocus()];
  const takesEntry = typeof prompt?.entry === "string";
  if (!takesEntry && document.activeElement === entry) takeFocus();
  entry.hidden = !takesEntry;
  if (!takesEntry) return;
  showEntry(prompt.entry, isNewPrompt);
  if (!isNewPrompt) return;
  Object.assign(entry, { inputMode: prompt.is_number ? "numeric" : "text", ariaLabel: prompt.caption || "Answer" });
  if (hadFocus) takeFocus();
}

function showKeys(frame) {
  for (const id of ["confirm", "skip", "backlog", "auto"]) $(id).ariaDisabled = !frame;
  $("back").ariaDisabled = !frame || (frame.why_not_back !== null && !frame.backlog);
  $("rollback").ariaDisabled = !frame?.can_rollback;
  $("backlog").ariaPressed = Boolean(frame?.backlog);
  $("auto").ariaPressed = Boolean(frame?.auto);
  const label = frame?.prompt?.can_cancel ? "Cancel" : "Skip";
  if ($("skip").firstChild.data !== label) $("skip").firstChild.data = label;
}

// Pixel art is enlarged by a whole number of the display's pixels. All else is drawn to size.
function fitCanvas() {
  if (!play) return;
  const [canvas, room] = [$("canvas"), $("stage").getBoundingClientRect()];
  const [width, height] = play.frame?.size ?? [room.width, room.height];
  const most = Math.min(room.width / width, room.height / height) * devicePixelRatio;
  const isEnlarged = Boolean(play.frame?.is_pixel_art) && most >= 1;
  const pixels = width * (isEnlarged ? Math.floor(most + 0.005) : most);
  canvas.style.width = `${pixels / devicePixelRatio}px`;
  canvas.classList.toggle("pixel-art", isEnlarged);
  if (Math.abs(pixels - pixelsAsked) > 0.02 * pixels) play.send({ kind: "resize", x: (pixelsAsked = pixels) });
}

function followPixelRatio() {
  fitCanvas();
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", followPixelRatio, { once: true });
}

followPixelRatio();
new ResizeObserver(fitCanvas).observe($("stage"));
new ResizeObserver(() => hasFocus() && $("player").scrollIntoView({ block: "nearest" })).observe($("player"));
