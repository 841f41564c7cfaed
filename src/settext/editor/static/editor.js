// The markup editor: a clear textarea over a copy of its text that bears the tints and marks.
import { $, draw, element, hasModifier, inUnits, isComposing, say } from "./common.js";
import { mover, sharedEnds } from "./difference.js";
import { redo, type, undo } from "./edits.js";
import { directionOf, isProse, lineBreak, markupBlock, tinted, withoutLineBreaks } from "./markup.js";
import { current, editorText, isAboutSelection, isNode, selection, shown, state, syntax, update } from "./state.js";
import { endRun } from "./undo.js";

const EMPTY_NODE = "title: Start\n---\nWrite a line here.\n===";

const area = $("text");
let placedVisit = null; // The visit for which the caret has been placed.

export function render() {
  const [line, text] = [selection(), editorText()];
  showText(text);
  if (line && placedVisit !== state.visit) placeCaret(text);
  area.readOnly = current() !== null && !line;
  area.placeholder = !current() ? "Opening…" : isNode() ? EMPTY_NODE : line ? "This line is empty." : "";
  area.ariaBusy = !current();
  if (current()) $("editor").lang = shown()?.language ?? "";
  // The browser would underline every command's name too.
  if (line) area.spellcheck = line.noun === "unit" || isProse(line.saved ?? "", syntax());
  // A node is a program, whose indentation is on the left in any language.
  if (!state.isComposing) $("editor").dir = isNode() ? "ltr" : directionOf(text, syntax(), state.answer?.shown?.direction);
  const marked = marks(text);
  draw($("marks"), [text, syntax(), marked], (data) => [tinted(...data), "\n"]);
  $("rows").start = line?.file_line ?? 1;
  draw($("rows"), isNode() && [text, marked], (data) => data && numbered(...data));

  const refusal = state.outbox.find((job) => job.refusal && isAboutSelection(job))?.refusal;
  const error = refusal ?? state.failure?.message ?? current()?.errors.text;
  say($("error"), error);
  area.ariaInvalid = Boolean(error);

  const source = shown()?.panes.find((pane) => typeof pane.markup === "string")?.markup;
  $("source").hidden = source === undefined;
  draw($("source-markup"), [source ?? "", syntax()], (data) => markupBlock(...data));
}

export const rowAt = (text, offset) => text.slice(0, offset).split("\n").length - 1;

// Each row holds its text again, unseen, so that its number stays beside it when it wraps.
function numbered(text, marked) {
  const rows = text.split("\n").map((row) => element("li", {}, row));
  for (const { className, range } of marked) rows[rowAt(text, range[0])].className = className;
  return rows;
}

// Setting the value moves the caret and ends a composition, so it is set only if it differs.
function showText(text) {
  const before = area.value;
  if (before === text.replace(/\r\n?/g, "\n")) return;
  // A save may leave one of several nodes, and all of them begin and end alike.
  const cut = text.includes("\n") ? before.indexOf(text) : -1;
  const move = cut > 0 ? (offset) => Math.max(offset - cut, 0) : mover(before, text);
  const range = [area.selectionStart, area.selectionEnd].map(move);
  area.value = text;
  area.setSelectionRange(...range);
}

function placeCaret(text) {
  placedVisit = state.visit;
  const isUntouchedNode = isNode() && text === selection().text;
  // What is typed after a node's closing === would be outside it.
  const end = isUntouchedNode ? text.replace(/\n\s*===\s*$/, "").length : text.length;
  area.setSelectionRange(...(state.hit?.range ? inUnits(text, state.hit.range) : [end, end]));
  $("editor").scrollTop = 0;
  if (state.hit?.range) queueMicrotask(revealSelection);
}

// The findings are of the text that was answered, so they move along with what was typed since.
function marks(text) {
  if (!shown()) return [];
  const { findings, error_offset } = shown();
  const move = mover(selection().text, text);
  return ["note", "warning", "error"].flatMap((severity) =>
    [...(findings ?? []), { severity: "error", offset: error_offset, end: error_offset }]
      .filter((each) => each.severity === severity && Number.isInteger(each.offset))
      .map(({ offset, end }) => ({ className: severity, range: visible(inUnits(selection().text, [offset, end])).map(move) })));
}

// Where something is missing at a row's end, the word before it bears the mark.
const visible = ([start, end]) => [start < end ? start : selection().text.slice(0, end).search(/\S{0,24}[ \t]{0,24}$/u), end];

// A textarea does not scroll to a selection that a script has made.
function revealSelection() {
  let left = Math.min(area.selectionStart, area.value.length - 1);
  const span = [...$("marks").children].find((each) => (left -= each.textContent.length) < 0);
  if (!span) return;
  const range = new Range();
  range.setStart(span.firstChild, left + span.textContent.length);
  range.setEnd(span.firstChild, range.startOffset + 1); // An empty range at a line break has no place.
  const [place, frame] = [range, $("editor")].map((each) => each.getBoundingClientRect());
  if (place.top < frame.top || place.bottom > frame.bottom) $("editor").scrollTop += place.top - frame.top - frame.height / 2;
}

export function selectInEditor(start, end) {
  area.setSelectionRange(start, end);
  area.focus();
  $("editor").scrollIntoView({ block: "nearest" });
  revealSelection();
}

// Undoes or redoes, and leaves the caret at the change.
export function travel(action) {
  const before = area.value;
  action();
  if (area.value === before) return;
  const end = area.value.length - sharedEnds(before, area.value)[1];
  selectInEditor(end, end);
}

// In a file of lines, a real line break would shift every later id.
const isOneLine = () => selection()?.multiline === false;

area.oninput = (event) => {
  if (isOneLine() && area.value.includes("\n")) {
    const end = area.selectionEnd;
    area.setRangeText(withoutLineBreaks(area.value.slice(0, end), syntax()), 0, end, "end");
    area.setRangeText(withoutLineBreaks(area.value.slice(area.selectionEnd), syntax()), area.selectionEnd, area.value.length);
  }
  const isKey = /^(insertText|deleteContent)/.test(event.inputType) && (event.data?.length ?? 0) <= 1;
  type(area.value, state.isComposing ? "composition" : isKey ? event.inputType : null);
};

export function insert(text) {
  area.setRangeText(text, area.selectionStart, area.selectionEnd, "end");
  type(area.value, null);
}

area.onkeydown = (event) => {
  if (event.key !== "Enter" || hasModifier(event) || isComposing(event)) return;
  // A held Enter is still the one that opened the line.
  if (event.repeat && !selection()?.multiline) return event.preventDefault();
  if (!event.shiftKey || !isOneLine()) return;
  event.preventDefault();
  insert("|next|");
};

area.addEventListener("beforeinput", (event) => {
  const action = { historyUndo: undo, historyRedo: redo }[event.inputType];
  const isBreak = ["insertLineBreak", "insertParagraph"].includes(event.inputType) && isOneLine();
  if (action || isBreak) event.preventDefault();
  if (isBreak) insert(lineBreak(syntax()));
  else if (action && document.activeElement === area) travel(action);
});

for (const name of ["compositionstart", "compositionend"]) {
  area.addEventListener(name, () => {
    endRun(selection()?.anchor);
    update({ isComposing: name === "compositionstart" });
  });
}
