// What can be done to a line's text: typing, replacing, undoing, saving and dropping.
import { $ } from "./common.js";
import { current, editorText, isAboutSelection, isNode, placeOf, selection, state, update } from "./state.js";
import { enqueue } from "./sync.js";
import * as history from "./undo.js";

function setText(text, notice = null, was = editorText()) {
  const line = selection();
  const changes = { notice, refused: state.refused.filter((each) => each.anchor !== line?.anchor) };
  const last = state.outbox.findLast(isAboutSelection);
  if (last?.name === "edit" && !last.isSent && (last.refusal || last === state.outbox.at(-1))) {
    Object.assign(last, { text, refusal: null });
    update(changes);
  } else if (line) {
    enqueue({ name: "edit", text, saved: line.saved, request: { ...placeOf(line), was } }, changes);
  } else {
    enqueue({ name: "edit", text, isEarly: true, request: {} }, changes);
  }
}

// Keys of one `run` that follow each other closely are undone together.
export function type(text, run, notice) {
  if (text === editorText()) return;
  if (selection()) history.record(selection().anchor, { before: editorText(), after: text, run });
  setText(text, notice);
}

// Puts another text in the editor, and says so.
export const replaceText = (text, message) => type(text, null, { text: message, undo });

export const canUndo = () => history.has(selection()?.anchor, "undo", editorText());
export const canRedo = () => history.has(selection()?.anchor, "redo", editorText());

export function undo() {
  if (!canUndo()) return;
  const { before, startedFrom } = history.take(selection().anchor, "undo");
  setText(before, null, startedFrom);
}

export function redo() {
  if (canRedo()) setText(history.take(selection().anchor, "redo").after);
}

function discard(draft, changes) {
  const isRefused = (job) => job.refusal && (draft.anchor ? job.request.anchor === draft.anchor : job.visit === draft.visit);
  update({
    outbox: state.outbox.filter((job) => !isRefused(job)),
    refused: state.refused.filter((each) => each.anchor !== draft.anchor),
    ...changes,
  });
  // It has no visit, since it need not be of the picked line.
  if (draft.anchor) enqueue({ name: "discard", visit: null, text: draft.saved ?? "", request: placeOf(draft) });
}

// Gives up the picked line's edits for the text on disk. Undone, a conflict is a conflict again.
export function revert() {
  const line = selection();
  if (line.saved === null) return drop({ ...line, text: editorText() });
  if (line.status !== "conflict") return replaceText(line.saved, "The saved text is back.");
  history.record(line.anchor, { before: editorText(), after: line.saved, startedFrom: line.started_from });
  discard(line, { notice: { text: "You have the disk’s version.", undo } });
}

export function drop(draft) {
  const notice = { text: "The edit is dropped.", undo: () => bringBack(draft) };
  discard(draft, { notice, dropped: [...state.dropped, draft] });
}

export function bringBack(draft) {
  const { text, saved, visit, why } = draft;
  const request = { ...placeOf(draft), was: draft.started_from ?? saved };
  const job = draft.anchor ? { visit: null, saved, request } : { visit, isEarly: true, refusal: why, request };
  enqueue({ name: "edit", text, ...job }, { notice: null, dropped: state.dropped.filter((each) => each !== draft) });
}

export const dismissOthers = () => enqueue({ name: "discard", request: { ...placeOf(selection()), others: "1" } });

// If a save makes several nodes of one, the editor stays in the one that is being written.
function caret() {
  if (!isNode()) return {};
  return { anchor: selection().anchor, caret: String([...editorText().slice(0, $("text").selectionStart)].length) };
}

function requestSave(job) {
  const refusal = state.outbox.find((each) => each.refusal && !each.isEarly && (job.request.all || isAboutSelection(each)))?.refusal;
  const whyNot = refusal ?? (!job.request.all && current()?.saving.why_not);
  if (whyNot) update({ notice: { text: `Not saved: ${whyNot}` } });
  else enqueue({ name: "save", ...job, request: { ...caret(), ...job.request } });
}

// `consent` is what the user has agreed to, after a refusal.
export function save(consent) {
  const line = selection();
  requestSave(line ? { request: { anchor: line.anchor, ...consent } } : { isEarly: true, request: {} });
}

export const saveAll = () => requestSave({ request: { all: "1" } });

export async function copy(text) {
  await navigator.clipboard.writeText(text);
  update({ notice: { text: "Copied.", isBrief: true } });
}
