// The page's one state. Every panel is drawn from it, and only `update` changes it.
export const DEFAULT_INPUTS = {
  anchor: "", file: "", id: "", language: "", rules: "", compare: "source", state: "", query: "",
  layout: "", // The game's language that the same text is laid out for.
  only: "", // Which of a catalog's units are listed.
};

export const state = {
  inputs: DEFAULT_INPUTS, // What `view` is asked.
  visit: 0, // Counts the picks of a line. An answer belongs to the visit in which it was asked.
  hit: null, // The search's hit that this visit opened: {kind, range}.
  whenFound: [], // What was done in the search before its answer came: {action, opens} or {text}.
  play: null, // {field}, while the player is open. Another object asks for another play.
  map: null, // {isAsked, isBusy, answer, error}, while the map is open.
  isComposing: false, // An input method is at work in the editor.

  answer: null, // The server's last `view`, which may be of an earlier visit,
  answered: null, // and the {inputs, visit} that it answers.
  revision: null, // What the server last said of the disk and the drafts.
  failure: null, // {inputs, message}, if `view` itself failed.
  trouble: null, // Why the server cannot be reached.

  // Jobs are {name: "edit" | "save" | "discard", visit, inputs, request, text}; see sync.js.
  outbox: [], // Not yet acknowledged.
  delivered: [], // Acknowledged, but newer than the answer.
  refused: [], // What the last save left unsaved, and why.
  dropped: [], // Drafts that can be brought back.
  notice: null, // {text, undo, isBrief}: what has just happened.
};

const listeners = [];

export const subscribe = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener(state);
}

export const setInputs = (changes) => update({ inputs: { ...state.inputs, ...changes } });

// The answer, if it is about the line that is picked.
export const current = () => (state.answered?.visit === state.visit ? state.answer : null);

export const selection = () => current()?.selection ?? null;

// The picked line's boxes, findings and links. They may be a keystroke behind: see `isPending`.
export const shown = () => (state.failure ? null : (current()?.shown ?? null));

export const placeOf = ({ anchor, file, id, language }) => ({ anchor, file, id, language });

// Those that the answer does not reflect yet, the oldest first.
export const newJobs = () => [...state.delivered, ...state.outbox];

export const isAboutSelection = (job) =>
  job.visit === state.visit || (Boolean(job.request.anchor) && job.request.anchor === selection()?.anchor);

// What the editor holds: the newest of what was typed and what the server said.
export const editorText = () => newJobs().findLast((job) => "text" in job && isAboutSelection(job))?.text ?? selection()?.text ?? "";

export const isEdited = () => selection() !== null && editorText() !== selection().saved;

// Whether what is shown may be out of date, so that nothing should be taken from it.
export const isPending = () =>
  !current() ||
  state.trouble !== null ||
  editorText() !== (selection()?.text ?? "") ||
  ["rules", "layout", "compare", "state"].some((name) => state.inputs[name] !== state.answered.inputs[name]);

export const syntax = () => selection()?.syntax ?? "settext";

// A node has rows, indentation and a title. A line or a unit has none.
export const isNode = () => selection()?.noun === "node";

// The hits, or else the open file's lines; null until the server has listed them.
export function listed() {
  const { answer, answered, inputs } = state;
  if (!answer || answered.inputs.language !== inputs.language) return null;
  if (inputs.query) return answered.inputs.query ? (answer.search?.lines ?? []) : null;
  return current() || answer.file?.name === inputs.file ? answer.lines : null;
}

// The drafts that the server has, and over them the text that is still on its way there.
export function unsavedEdits() {
  const edits = new Map((state.answer?.drafts ?? []).map((draft) => [draft.anchor, draft]));
  for (const job of newJobs().filter((each) => "text" in each)) {
    const place = placeOf({ ...job.inputs, anchor: "", ...job.request });
    const key = place.anchor || job.visit;
    const edit = { ...place, status: "edited", saved: job.saved, ...edits.get(key), text: job.text };
    if (job.refusal) Object.assign(edit, { status: "stranded", why: job.refusal, visit: job.visit });
    if (job.name === "discard" || edit.text === edit.saved) edits.delete(key);
    else edits.set(key, edit);
  }
  return [...edits.values()];
}
