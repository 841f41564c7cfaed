// The search box and the menu of files.
import { $, draw, say } from "./common.js";
import { chosenRow, focusEditor, follow, placeOfRow, step } from "./navigation.js";
import { current, listed, state, unsavedEdits, update } from "./state.js";

export function render({ inputs, answer, answered, opensFirstHit }) {
  if ($("search").value !== inputs.query) $("search").value = inputs.query;

  const open = current()?.file?.name ?? inputs.file;
  const edited = new Set(unsavedEdits().filter((edit) => !edit.language || edit.language === answer?.language).map((edit) => edit.file));
  const files = (answer?.files ?? []).map(({ name }) => [edited.has(name) ? `● ${name}` : name, name]);
  // The menu must not show another file's name in place of one that has gone.
  if (!files.some(([, name]) => name === open)) files.unshift([current() && open ? `${open} (missing)` : open, open]);
  draw($("file"), files, () => files.map((each) => new Option(...each)));
  if ($("file").value !== open) $("file").value = open;
  $("file").title = open;
  say($("file-error"), current()?.errors.file);

  if (opensFirstHit && answered?.inputs.query === inputs.query) queueMicrotask(openHit);
}

function openHit() {
  if (!state.opensFirstHit) return;
  const hit = listed()?.[Math.max(chosenRow(), 0)];
  if (!hit) return update({ opensFirstHit: false });
  follow(placeOfRow(hit));
  focusEditor();
}

$("search").oninput = () => update({ inputs: { ...state.inputs, query: $("search").value }, hit: null, opensFirstHit: false });
$("search").onkeydown = (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && state.inputs.query) update({ opensFirstHit: true });
  else if (event.key === "Enter" || (event.key === "Escape" && !state.inputs.query)) focusEditor();
  else if (event.key === "ArrowDown" || event.key === "ArrowUp") step(event.key === "ArrowUp" ? -1 : 1);
  else return;
  event.preventDefault();
};
$("file").onchange = () => follow({ file: $("file").value }, { query: "" });
