// The list of all unsaved edits.
import { $, button, draw, element } from "./common.js";
import { differences } from "./difference.js";
import { bringBack, copy, drop, saveAll } from "./edits.js";
import { markupBlock } from "./markup.js";
import { isStory, placeName } from "./names.js";
import { edit } from "./navigation.js";
import { placeOf, state, unsavedEdits, update } from "./state.js";

const dialog = $("drafts");

export function render({ answer, refused, dropped }) {
  const edits = unsavedEdits();
  const refusalOf = (edit) => refused.find(({ anchor }) => anchor === edit.anchor);
  const needsCare = edits.some((each) => each.status !== "edited" || refusalOf(each));
  $("unsaved").hidden = !edits.length && !dropped.length;
  $("unsaved").className = needsCare ? "conflict" : edits.length ? "edited" : "";
  draw($("unsaved"), `${edits.length} unsaved`);
  // The server tells only whether the open file can be written.
  const maySave = edits.some((each) => answer?.saving.allowed || each.file !== answer?.file?.name);
  for (const id of ["save-all", "save-listed"]) $(id).hidden = !maySave;
  if (!dialog.open) return;

  draw($("draft-list"), [edits, refused, dropped], () => [
    ...edits.map((each) => item(each, each.why ?? refusalOf(each)?.message, [
      button("Open", () => open(each)),
      button("Copy", () => copy(each.text)),
      (each.anchor || each.why) && button("Drop", () => drop(each)),
    ])),
    !edits.length && element("li", { className: "quiet" }, "There are no unsaved edits."),
    ...dropped.map((each) => item({ ...each, status: "dropped" }, "Dropped.", [button("Bring back", () => bringBack(each))])),
  ]);
  if (!dialog.contains(document.activeElement)) $("draft-list").focus();
}

function item(draft, why, buttons) {
  const marks = typeof draft.saved === "string" ? differences(draft.text, draft.saved)[0] : [];
  const language = state.answer?.languages.length > 1 && draft.language && element("span", { className: "quiet" }, draft.language);
  const syntax = draft.syntax ?? (isStory(draft.file) ? "yarn" : "settext");
  return element(
    "li",
    { className: draft.status },
    element("h3", {}, element("span", {}, placeName(draft), " ", language), element("span", { className: "keys" }, ...buttons)),
    why && element("p", {}, why),
    markupBlock(draft.text, syntax, marks),
  );
}

function open(draft) {
  dialog.close();
  edit(placeOf(draft));
}

$("unsaved").onclick = () => {
  dialog.showModal();
  update({ notice: null });
};
dialog.onclose = () => update({});
$("save-all").onclick = $("save-listed").onclick = saveAll;
