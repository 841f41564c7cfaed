// The translator's part of the page: what is known of a unit, and the keys that go from one to the next.
import { $, button, draw, element, isComposing, spelt } from "./common.js";
import { differences } from "./difference.js";
import { insert, selectInEditor } from "./editor.js";
import { replaceText, type } from "./edits.js";
import { letterOf } from "./keys.js";
import { commandsIn, directionOf, lineBreak, markupBlock, tinted } from "./markup.js";
import { edit, focusEditor, select, thenFocus } from "./navigation.js";
import * as progress from "./progress.js";
import { current, editorText, isEdited, selection, shown, state, syntax } from "./state.js";
import { enqueue } from "./sync.js";

const area = $("text");
const KEYS = [
  ["Enter", "Save or accept, and go to the next unit to do"],
  ["Shift+Enter", "Write a line break"],
  ["Ctrl+U", "Save marked for review, and go to the next"],
  ["Ctrl+B", "Copy the source"],
  ["Ctrl+I", "Insert the next placeholder that is missing, or go to a plural’s next blank"],
  ["Ctrl+1…3", "Take the translation of an equal or similar unit"],
  ["Ctrl+4…9", "Insert a term"],
];
const FIRST_TERM = 4;

const isTranslating = () => state.answer?.catalog !== undefined;
const unit = () => shown()?.unit ?? null;

export function render() {
  if (!isTranslating()) return;
  if (!document.body.classList.contains("translating")) setUp();
  const it = unit();
  progress.render(it);
  if (selection()) area.placeholder = "Type the translation, then press Enter.";
  $("panes").classList.toggle("untranslated", Boolean(shown()?.panes.at(-1)?.is_untranslated));
  // Until the next unit arrives, its place is kept, so that the editor does not jump.
  for (const id of ["units-above", "units-below", "units-around"]) $(id).classList.toggle("waiting", !current());
  if (!current()) return;

  const then = selection()?.source_then;
  const { before, after, placeholders, offers, terms, ...briefing } = it ?? {};
  draw($("unit-briefing"), it && [briefing, then, state.answer.catalog?.commands], () => it && above(it, then));
  const missing = it?.placeholders.map(({ start }) => !editorText().includes(start));
  draw($("unit-offers"), [offers, it?.source], () => offers?.map((each, at) => offer(each, at + 1, it)));
  draw($("unit-terms"), terms, () => terms?.flatMap(([name, forms]) => (forms.length ? forms : [null]).map((form) => [name, form])).map(term));
  draw($("unit-placeholders"), [placeholders, missing], () => it?.placeholders.map((each, at) => placeholder(each, missing[at])));
  draw($("units-around"), it && [before, after, it.source, editorText()], () => it && around(it));

  const isMarked = it?.status === "review" && !isEdited();
  const canSave = state.answer.saving.allowed && it?.status !== "missing";
  $("unit-tools").hidden = !it;
  $("tools").classList.toggle("blank", !editorText() && !isEdited() && state.answer.saving.allowed);
  $("unit-review").hidden = !canSave;
  draw($("unit-review"), isMarked ? "Keep marked" : "For review");
  $("unit-review").disabled = !editorText().trim();
  const label = !canSave ? "Next" : isEdited() ? "Save and next" : isMarked ? "Accept and next" : "Next";
  $("unit-next").disabled = isEdited() && selection().status === "conflict";
  draw($("unit-next"), label, () => [label, element("kbd", { ariaHidden: true }, "⏎")]);
}

function setUp() {
  document.body.classList.add("translating");
  if (document.activeElement === document.body) queueMicrotask(focusEditor);
  const tool = (id, label, keys, act, className = "") => button(label, thenFocus(act), { id, className, title: spelt(keys) });
  $("units-above").append(element("div", { id: "unit-briefing" }));
  const group = (name) => element("div", { id: `unit-${name.toLowerCase()}`, role: "group", ariaLabel: name });
  $("units-below").append(...["Placeholders", "Terms", "Offers"].map(group), element("div", { id: "unit-done" }));
  $("tools").append(element(
    "span",
    { id: "unit-tools" },
    tool("unit-copy", "Copy source", "Ctrl+B", copySource),
    tool("unit-review", "For review", "Ctrl+U", markAndGoOn),
    tool("unit-next", "Next", "Enter", saveAndGoOn, "primary"),
  ));
  const entries = [...$("key-list").querySelectorAll("dt")];
  const enter = entries.find((each) => each.textContent.startsWith("Enter"));
  for (const each of [enter?.nextElementSibling, enter]) each?.remove();
  $("key-list").prepend(...KEYS.flatMap(([keys, meaning]) =>
    [element("dt", {}, element("kbd", {}, spelt(keys))), element("dd", {}, meaning)]));
}

function above({ status, why, source, source_language, previous, speaker, room, comment, notes, file, line }, then) {
  const older = then ?? previous;
  const marks = older ? differences(older, source) : [[], []];
  const block = (text, at) => Object.assign(markupBlock(text, syntax(), marks[at]), { lang: source_language });
  const remark = (name, text) => text && element("p", { className: "remark" }, element("b", {}, name), " ", element("bdi", {}, text));
  const isStale = ["missing", "outdated"].includes(status);
  return [
    element(
      "p",
      { id: "unit-facts" },
      element("span", { id: "unit-status", className: `is-${status}` }, progress.NAMES[status]),
      speaker && element("bdi", { id: "unit-speaker" }, speaker),
      room && element("span", { id: "unit-room" }, room),
      element("span", { id: "unit-place" }, line ? `${file}, line ${line} of the file` : file),
    ),
    why && element("div", { id: "unit-why", className: "card" }, element("p", {}, why, isStale && " To update the catalog, run:"),
      isStale && progress.command(state.answer.catalog.commands.extract)),
    older && element("div", { id: "unit-previous" }, element("h3", {}, "Source before"), block(older, 0)),
    source && element("div", { id: "unit-source" }, element("h3", {}, older ? "Source now" : "Source"), block(source, 1)),
    remark("Context", comment),
    remark("Notes", notes),
  ];
}

function placeholder({ text, start, meaning, is_needed }, isMissing) {
  const className = is_needed && isMissing ? "wanted" : "";
  const made = button(element("code", { dir: "ltr" }, text), () => putIn(text), { className, title: meaning });
  if ((is_needed || start !== text) && meaning) made.append(" ", element("bdi", {}, meaning));
  if (className) made.append(element("span", { className: "unseen" }, " (missing)"));
  return made;
}

function keyed(digit, className, onclick, ...content) {
  const keys = digit <= 9 && `Ctrl+${digit}`;
  const made = element("button", { className, onclick }, keys && element("kbd", {}, spelt(keys)), ...content);
  if (keys) made.dataset.digit = digit;
  return made;
}

function offer({ text, source, origin, is_marked }, digit, own) {
  const part = (text, marks, properties) => element("span", { dir: directionOf(text, syntax()), ...properties }, tinted(text, syntax(), marks));
  const [theirs, ours] = differences(source, own.source);
  const gap = (start, end) => (end - start > 8 ? " … " : own.source.slice(start, end));
  const added = ours.map(({ range: [start, end] }, at) => (at ? gap(ours[at - 1].range[1], start) : "") + own.source.slice(start, end)).join("").trim();
  return keyed(digit, is_marked ? "is-review" : "is-translated", () => take(text, "The offer is taken in place of your text."),
    part(text, [], { className: "offered", lang: shown().language }),
    element("small", {}, is_marked && element("b", {}, "For review · "),
      source === own.source ? "Same source · " : element("span", {}, part(source, theirs, { lang: own.source_language }), added && " · here: ", added && element("mark", { dir: "auto" }, added), " · "),
      element("bdi", {}, origin)));
}

const term = ([name, form], at) => keyed(FIRST_TERM + at, "", () => putIn(form ?? name),
  element("bdi", {}, name), form ? " → " : " (not translated yet)", form && element("bdi", { className: "offered", lang: shown().language }, form));

function around({ before, after, source, speaker }) {
  const words = (text) => element("span", { dir: "auto" }, text);
  const said = (who, text) => element("span", { dir: "auto" }, who && element("b", {}, `${who} `), text);
  const row = (each) => element(
    "button",
    { className: `is-${each.status}`, title: each.id, onclick: () => edit({ file: selection().file, id: each.id }) },
    said(each.speaker, each.source),
    words(each.text),
  );
  const marked = (who, text) => Object.assign(said(who, tinted(text, syntax())), { dir: directionOf(text, syntax()) });
  const own = element("div", { className: "own" }, marked(speaker, source), marked("", editorText()));
  return [element("h2", {}, "Before and after"), ...before.map(row), own, ...after.map(row)];
}

function putIn(text) {
  const at = area.selectionStart;
  insert(text);
  focusEditor();
  selectBlank(at, at + text.length);
}

// Selects a plural's first form that is still to be written. Says whether there is one.
function selectBlank(from = 0, to = Infinity) {
  const plurals = commandsIn(area.value, syntax()).filter(({ index, 0: text }) => index >= from && index < to && /^.\s*(plural|ordinal)\b.*…[",|]/i.test(text));
  const at = plurals.length ? area.value.indexOf("…", plurals[0].index) : -1;
  if (at >= 0) selectInEditor(at, at + 1);
  return at >= 0;
}

function insertMissing() {
  if (selectBlank()) return;
  // The source may have one twice, such as a style that it switches on and off.
  const isMissing = ({ start }) => editorText().split(start).length < Math.max(unit().source.split(start).length, 2);
  const missing = unit()?.placeholders.filter(isMissing) ?? [];
  if (missing.length) putIn(missing[0].text);
}

// A plural comes with a blank for each form of the target language.
function copySource() {
  const blanked = (text, { written, text: blank }) => text.replaceAll(written, () => blank);
  take(unit()?.placeholders.reduce(blanked, unit().source), "The source is copied over your text.");
  selectBlank();
}

function take(text, message) {
  if (!text) return;
  if (editorText()) replaceText(text, message);
  else type(text, null);
  area.setSelectionRange(area.value.length, area.value.length);
  focusEditor();
}

const markAndGoOn = () => saveAndGoOn("1");

// The server picks the next unit, under an anchor that is made up here. So what is typed before its
// answer comes already belongs to that unit.
function saveAndGoOn(review = "") {
  const [line, onwards] = [selection(), crypto.randomUUID()];
  if (current() && !line) return;
  enqueue({ name: "save", isEarly: !line, request: { anchor: line?.anchor ?? "", onwards, review, only: state.inputs.only } });
  select({ ...state.inputs, anchor: onwards });
}

function actionOf(event) {
  const { key, target, shiftKey, altKey } = event;
  const hasControl = event.ctrlKey || event.metaKey;
  if (altKey || isComposing(event)) return null;
  if (key === "Enter" && target === area && !hasControl) {
    if (event.repeat) return () => {};
    return shiftKey ? () => insert(lineBreak(syntax())) : saveAndGoOn;
  }
  if (!hasControl || shiftKey || target.closest("dialog, input, #state")) return null;
  // By the key's place, since some layouts have their digits under Shift.
  const digit = /^(?:Digit|Numpad)([1-9])$/.exec(event.code)?.[1];
  if (digit && (event.code.startsWith("Digit") || key === digit)) return () => unit() && !event.repeat && document.querySelector(`[data-digit="${digit}"]`)?.click();
  return { b: copySource, i: insertMissing, u: markAndGoOn }[letterOf(event)];
}

// Before the editor's own handlers, for which Enter is a line break.
addEventListener("keydown", (event) => {
  const action = isTranslating() && event.key && actionOf(event);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}, true);
