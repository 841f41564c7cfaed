// Going to another line.
import { $ } from "./common.js";
import { current, listed, selection, state, update } from "./state.js";

// Opens a draft by its anchor, or else a file's line by its id. With no id, the file's first.
export function select({ anchor = "", file, id = "", language = state.inputs.language, hit = null }, inputs) {
  update({
    inputs: { ...state.inputs, anchor, file, id, language, ...inputs },
    visit: state.visit + 1,
    hit,
    failure: null,
    notice: null,
    whenFound: [],
  });
}

// As `select`, but the browser's Back button returns.
export function follow(place, inputs) {
  history.pushState("visited", "");
  select(place, inputs);
}

export const focusEditor = () => $("text").focus();

// For a button, which may go or turn off when it is pressed, and take the focus with it.
export const thenFocus = (action) => () => {
  action();
  focusEditor();
};

export function edit(place) {
  follow(place);
  focusEditor();
}

export const placeOfRow = ({ file = state.answer.file.name, id, language, kind, range }) =>
  ({ file, id, language, hit: state.inputs.query ? { kind, range } : null });

// Of the hits, none is chosen until the user picks one, even if the open line is among them.
export function chosenRow() {
  const { file, id, query } = state.inputs;
  const isChosen = (row) => row.id === id && (!query || (row.file === file && row.kind === state.hit?.kind));
  // The id of a text that is gone may be another's now.
  return selection()?.status === "stranded" && !query ? -1 : (listed() ?? []).findIndex(isChosen);
}

export function step(rows) {
  const all = listed() ?? [];
  const index = Math.max(0, Math.min(chosenRow() + rows, all.length - 1));
  if (all.length && index !== chosenRow()) select(placeOfRow(all[index]));
  else if (Math.abs(rows) === 1 && beyond(rows)) select(placeOfRow(beyond(rows)));
}

// A catalog's list is of one of its source's files, and a step may go on to the next.
export const beyond = (rows) => (state.inputs.query ? null : current()?.catalog?.beyond[rows < 0 ? 0 : 1]);
