// The search box and the menu of files.
import { $, draw, drawMenu, element, hasModifier, isComposing, say, setValue } from "./common.js";
import { type } from "./edits.js";
import { chosenRow, focusEditor, follow, placeOfRow, step } from "./navigation.js";
import { current, editorText, listed, state, unsavedEdits, update } from "./state.js";

export function render({ inputs, answer, whenFound }) {
  setValue($("search"), inputs.query);

  const open = current()?.file?.name ?? inputs.file;
  const edited = new Set(unsavedEdits().filter((edit) => !edit.language || edit.language === answer?.language).map((edit) => edit.file));
  const files = (answer?.files ?? []).map(({ name }) => [edited.has(name) ? `● ${name}` : name, name]);
  // The menu must not show another file's name in place of one that has gone.
  if (!files.some(([, name]) => name === open)) files.unshift([current() && open ? `${open} (missing)` : open, open]);
  drawMenu($("file"), files);
  setValue($("file"), open);
  $("file").title = open;
  const [label] = files.find(([, name]) => name === open);
  const dot = edited.has(open) && label.startsWith("● ") ? "● " : "";
  draw($("file-name"), label, () => [dot, element("span", {}, element("bdi", {}, label.slice(dot.length)))]);
  say($("file-error"), current()?.errors.file);

  if (whenFound.length) queueMicrotask(catchUp);
}

const isFound = () => state.answered?.inputs.query === state.inputs.query;
const setQuery = (query) => update({ inputs: { ...state.inputs, query }, hit: null, whenFound: [] });
const defer = (deed) => update({ whenFound: [...state.whenFound, deed] });

// The keys that follow Enter are meant for the hit, however long the search takes.
const isOpening = () => state.whenFound.some((deed) => deed.opens);
export const afterOpening = (action) => (isOpening() ? defer({ action }) : action());

function catchUp() {
  const deeds = state.whenFound;
  if (!deeds.length || !(isFound() || state.trouble || state.failure)) return;
  update({ whenFound: [] });
  if (isFound() && (listed()?.length || !deeds.some((deed) => deed.opens))) {
    for (const { action, text } of deeds) action ? action() : typeLate(text);
  } else if (deeds.some((deed) => deed.text)) {
    setQuery(state.inputs.query + deeds.map((deed) => deed.text ?? "").join(""));
  }
}

function typeLate(text) {
  const search = $("search");
  if (document.activeElement !== search) return type(editorText() + text, "insertText");
  search.setRangeText(text, search.selectionStart, search.selectionEnd, "end");
  setQuery(search.value);
}

function openHit() {
  follow(placeOfRow(listed()[Math.max(chosenRow(), 0)]));
  focusEditor();
}

$("search").oninput = () => setQuery($("search").value);
$("search").addEventListener("beforeinput", (event) => {
  const isErasing = event.inputType === "deleteContentBackward" && state.whenFound.at(-1)?.text;
  if (!isOpening() || !event.cancelable || !(event.data || isErasing)) return;
  event.preventDefault();
  if (isErasing) update({ whenFound: state.whenFound.slice(0, -1) });
  else defer({ text: event.data });
});
$("search").onkeydown = (event) => {
  const { key } = event;
  if (isComposing(event) || hasModifier(event)) return;
  if (key === "Enter" && state.inputs.query) isOpening() || defer({ action: openHit, opens: true });
  else if (key === "Enter" || (key === "Escape" && !state.inputs.query)) focusEditor();
  else if (key === "ArrowDown" || key === "ArrowUp") isOpening() || defer({ action: () => step(key === "ArrowUp" ? -1 : 1) });
  else return;
  event.preventDefault();
};
$("file").onchange = () => follow({ file: $("file").value }, { query: "" });
