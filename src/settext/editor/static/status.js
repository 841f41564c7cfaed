// Where the user is, whether the text is saved, and what has just happened.
import { $, button, draw, element, say } from "./common.js";
import { travel } from "./editor.js";
import { canRedo, canUndo, redo, revert, save, undo } from "./edits.js";
import { placeName } from "./names.js";
import { beyond, chosenRow, step, thenFocus } from "./navigation.js";
import { current, isAboutSelection, isEdited, listed, newJobs, selection, state, unsavedEdits, update } from "./state.js";

export function render({ inputs, answer, trouble, notice, dismissed = [] }) {
  const line = selection();
  const place = placeName(line ?? inputs);
  draw($("title"), answer?.title);
  draw($("place"), place || "Markup");
  say($("file-line"), line?.file_line && `line ${line.file_line} of the file`);
  const title = `${unsavedEdits().length ? "● " : ""}${[place, answer?.title, "settext"].filter(Boolean).join(" – ")}`;
  if (document.title !== title) document.title = title;

  const [tone, words] = saveStatus();
  say($("save-status"), words);
  $("save-status").className = tone;
  say($("why-read-only"), line && answer.saving.why_not);
  $("save").hidden = answer?.saving.allowed === false;
  $("save").disabled = !isEdited() || line.saved === null;
  $("revert").hidden = !isEdited() || ["conflict", "stranded"].includes(line.status);
  $("undo").disabled = !canUndo();
  $("redo").disabled = !canRedo();
  $("previous").disabled = chosenRow() <= 0 && !beyond(-1);
  $("next").disabled = chosenRow() + 1 >= (listed() ?? []).length && !beyond(1);

  say($("trouble"), trouble && `${trouble} What you type is kept in this tab, and sent when it is back.`);
  const dismiss = (text) => button("×", () => update({ dismissed: [...dismissed, text] }), { ariaLabel: "Dismiss" });
  const notices = (answer?.notices ?? []).filter((text) => !dismissed.includes(text));
  draw($("notices"), [notices, dismissed], () => notices.map((text) => element("p", {}, text, " ", dismiss(text))));
  // An open dialog makes all else inert, so the notice goes where it can be used.
  const home = document.querySelector("dialog[open]") ?? document.body;
  if ($("notice").parentElement !== home) home.append($("notice"));
  $("notice").className = notice?.isBrief ? "brief" : "";
  draw($("notice"), notice && [notice.text, Boolean(notice.undo)], () => notice && [
    element("span", {}, notice.text),
    notice.undo && button("Undo", () => travel(state.notice.undo)),
    button("×", () => update({ notice: null }), { ariaLabel: "Dismiss" }),
  ]);
}

function saveStatus() {
  const line = selection();
  if (!line) return ["", ""];
  if (!current().saving.allowed) return isEdited() ? ["edited", "Edited, read-only"] : ["", "Read-only"];
  if (!isEdited()) return ["saved", "Saved"];
  if (line.status === "conflict") return ["conflict", line.is_doubtful ? "May be another text" : "Changed on disk"];
  if (line.status === "stranded") return ["conflict", current().errors.file ? "File cannot be read" : "Gone from disk"];
  const isSaving = !state.trouble && newJobs().some((job) => job.name === "save" && isAboutSelection(job));
  return ["edited", isSaving ? "Saving…" : "Unsaved"];
}

const actions = { save, revert, undo: () => travel(undo), redo: () => travel(redo), previous: () => step(-1), next: () => step(1) };
for (const [id, action] of Object.entries(actions)) $(id).onclick = thenFocus(action);
$("notice").onanimationend = () => update({ notice: null });
