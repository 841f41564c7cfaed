// Turns the player's keys, mouse and text field into inputs for the play that `current` gives.
import { $, hasModifier, isComposing, setValue } from "./common.js";

const ACTIONS = {
  Enter: "confirm", " ": "confirm", z: "confirm",
  x: "skip", Escape: "skip",
  ArrowLeft: "back", Backspace: "back", b: "back", PageUp: "back",
  ArrowUp: "up", w: "up", ArrowDown: "down", s: "down",
  l: "backlog", u: "auto", r: "rollback",
};
const BACKLOG_ACTIONS = { ArrowRight: "forward", PageDown: "forward", Home: "oldest", End: "newest" };
const KEYS_OF_AN_ENTRY = ["Enter", "Escape", "ArrowUp", "ArrowDown", "PageUp"];
const LONGEST_ENTRY = 500;
const LONGEST_DOUBLE_CLICK = 1000;
const STILL_PIXELS = 5;
const WHEEL_NOTCH = 60;

let current;
let composition = null;
let hasTyped = false;
let isMouseStill = false; // Whether its last two clicks were in one place.
const held = new Map();

export function listen(currentPlay) {
  current = currentPlay;
  listenToKeys();
  listenToEntry();
  listenToMouse();
  ignoreDoubleClicks();
}

const frame = () => current()?.frame;
const takesEntry = () => typeof frame()?.prompt?.entry === "string";

function send(event, input) {
  if (frame()) current().send(input, event.timeStamp);
}

export function takeFocus() {
  $(takesEntry() ? "entry" : "stage").focus({ preventScroll: true });
}

// A button does what a tap of its key does.
export function tap(event, action) {
  send(event, { kind: "press", action });
  send(event, { kind: "release", action });
  takeFocus();
}

// A button can come under a mouse that is still clicking to hurry the text.
export function choose(event, index) {
  send(event, { kind: "choose", number: index, repeat: event.detail > 0 && isMouseStill });
  takeFocus();
}

// The field shows what the prompt has let through, unless the player has typed on since.
export function showEntry(text, isNewPrompt) {
  if (isNewPrompt) [composition, hasTyped] = [null, false];
  const isAhead = composition || current().isWaitingToSend("enter");
  if (isNewPrompt || !isAhead) setValue($("entry"), text);
}

// A layout without Latin letters has them by their place on the keyboard.
function keyName({ key, code }) {
  if (/^[a-z]$/i.test(key)) return key.toLowerCase();
  return /^Key[A-Z]$/.test(code) ? code[3].toLowerCase() : key;
}

function listenToKeys() {
  $("stage").onkeydown = $("entry").onkeydown = (event) => {
    if (hasModifier(event)) return;
    if (isComposing(event)) return event.stopPropagation();
    const name = keyName(event);
    const action = ACTIONS[name] ?? (frame()?.backlog && BACKLOG_ACTIONS[name]);
    if (takesEntry() && !KEYS_OF_AN_ENTRY.includes(name)) return typeKey(event, action);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    held.set(event.code, action);
    send(event, { kind: "press", action, repeat: event.repeat });
  };
  $("player").onkeyup = (event) => {
    if (held.has(event.code)) send(event, { kind: "release", action: held.get(event.code) });
    held.delete(event.code);
  };
  $("player").addEventListener("focusout", (event) => {
    if (event.relatedTarget === $("entry") || event.relatedTarget === $("stage")) return;
    held.clear();
    send(event, { kind: "release_all" });
  });
}

// Z, X and Space are not typed while they are still held or hit for the text before the prompt.
function typeKey(event, action) {
  const hurries = (action === "confirm" || action === "skip") && !event.shiftKey;
  const isMashed = hurries && frame().prompt.is_hasty && !hasTyped;
  if (isMashed || (event.repeat && held.has(event.code))) {
    event.preventDefault();
    held.set(event.code, action);
    if (hurries) send(event, { kind: "press", action: "confirm", repeat: true });
  } else if ([...event.key].length === 1 || event.key === "Dead" || event.key === "Backspace") {
    takeFocus();
    event.stopPropagation();
  }
}

function listenToEntry() {
  const entry = $("entry");
  const report = (event) => {
    const value = entry.value.toWellFormed().slice(0, LONGEST_ENTRY);
    const composing = composition?.text.slice(0, LONGEST_ENTRY) ?? "";
    const at = composing ? value.lastIndexOf(composing, entry.selectionEnd) : -1;
    const text = at < 0 ? value : value.slice(0, at) + value.slice(at + composing.length);
    hasTyped = true;
    send(event, { kind: "enter", text, composing });
  };
  entry.oninput = report;
  entry.addEventListener("compositionupdate", (event) => (composition = { text: event.data }));
  entry.addEventListener("compositionend", (event) => {
    composition = null;
    report(event);
  });
}

function listenToMouse() {
  const canvas = $("canvas");
  const place = (event) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    return { x: (event.clientX - left) / width, y: (event.clientY - top) / height };
  };
  canvas.onmousemove = (event) => frame()?.prompt && send(event, { kind: "point", ...place(event) });
  canvas.onmousedown = (event) => {
    if (event.button) return;
    event.preventDefault();
    takeFocus(); // On a phone, this opens the keyboard for an entry.
    send(event, { kind: "click", ...place(event) });
  };
  canvas.oncontextmenu = (event) => {
    event.preventDefault();
    tap(event, "back");
  };

  let turned = 0;
  canvas.addEventListener("wheel", (event) => {
    if (!frame() || event.ctrlKey) return;
    event.preventDefault();
    turned += event.deltaMode ? Math.sign(event.deltaY) * WHEEL_NOTCH : event.deltaY;
    if (Math.abs(turned) < WHEEL_NOTCH) return;
    send(event, { kind: "scroll", number: Math.sign(turned) });
    turned = 0;
  }, { passive: false });
}

// Quick clicks may hurry through text. But after one that answered a prompt or started the play, the
// rest of a double click must not count, nor on anything else that has come under the mouse since.
function ignoreDoubleClicks() {
  let last = null;
  let ignoredUntil = 0;
  let isIgnored = false;
  const swallow = (event) => {
    if (!isIgnored || !event.detail || !event.target.closest("#player :is(canvas, button)")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("click", swallow, true);
  document.addEventListener("mousedown", (event) => {
    const { x, y } = event;
    const target = event.target.closest("button") ?? event.target;
    isIgnored = event.detail > 1 && (event.timeStamp < ignoredUntil || target !== last?.target);
    if (isIgnored) return swallow(event);
    isMouseStill = last !== null && Math.hypot(x - last.x, y - last.y) < STILL_PIXELS;
    last = { x, y, target };
    const isDecision = frame()?.prompt || !event.target.closest("#canvas, #player-keys");
    ignoredUntil = isDecision ? event.timeStamp + LONGEST_DOUBLE_CLICK : 0;
  }, true);
}
