// Keeps the state in step with the server: sends the outbox in order, then asks for a view.
// One request is out at a time, so an answer never overtakes an edit or another answer.
import { Unreachable, ask, counted, stored } from "./common.js";
import { withoutLineBreaks } from "./markup.js";
import { placeName } from "./names.js";
import { current, editorText, placeOf, state, subscribe, update } from "./state.js";
import { carry } from "./undo.js";

const POLL_MILLISECONDS = 500;
const TAB = crypto.randomUUID();

let isRunning = false;
let viewing = null; // {visit, controller} of a view that nothing but the panels waits for.

// A job that was made before its line arrived has `isEarly`, and no anchor yet.
export function enqueue(job, changes) {
  update({ outbox: [...state.outbox, { visit: state.visit, inputs: state.inputs, ...job }], ...changes });
}

const sendable = () => state.outbox.filter((job) => !job.refusal);

function needsView() {
  const { answer, answered, inputs, failure, delivered, revision } = state;
  if (failure) return failure.inputs !== inputs;
  return !current() || answered.inputs !== inputs || delivered.length > 0 || answer.revision !== revision;
}

async function run() {
  if (viewing && viewing.visit !== state.visit) viewing.controller.abort();
  const hasWork = () => !state.trouble && (sendable().length > 0 || needsView());
  if (isRunning || !hasWork()) return;
  isRunning = true;
  try {
    while (hasWork()) {
      // Only as many as wait now, so that the boxes keep up with someone who never stops typing.
      for (let left = sendable().length; left > 0 && sendable().length > 0; left--) await send(sendable()[0]);
      // What was done in an earlier visit may change this line's text, or decide which line it is.
      if (sendable().every((job) => job.visit === state.visit)) await view();
    }
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    update({ trouble: error.message });
  } finally {
    isRunning = false;
  }
}

async function send(job) {
  const others = () => state.outbox.filter((each) => each !== job);
  try {
    if (job.isEarly) return await receive(await ask("view", job.inputs), job);
    job.isSent = true;
    const text = job.name === "edit" ? { text: job.text } : {};
    const answer = await ask(job.name, { ...job.request, ...text, tab: TAB });
    const outcome = job.name === "save" ? outcomeOfSave(job, answer) : {};
    update({ outbox: others(), delivered: [...state.delivered, job], ...outcome });
  } catch (error) {
    if (error instanceof Unreachable) throw error;
    // Typed text stays until the next edit of its line replaces it.
    if (job.name === "edit") Object.assign(job, { refusal: error.message, isSent: false });
    update(job.refusal ? {} : { outbox: others(), notice: { text: error.message } });
  }
}

function outcomeOfSave({ request }, { saved, refused, notice, disk }) {
  if (request.all) {
    const rest = refused.length ? ` ${refused.length} could not be saved: the list of unsaved edits says why.` : "";
    const text = `Saved ${counted(saved.length, "edit")}.${rest}`;
    return { refused: refused.map((each) => ({ ...each, disk })), notice: { text, isBrief: !rest, disk: rest && disk } };
  }
  // The user may have gone on to another line, where the refusal itself does not show.
  const text = notice || (refused.length > 0 && `${placeName(refused[0])} is not saved: ${refused[0].message}`);
  return { refused: refused.map((each) => ({ ...each, request, disk })), notice: text ? { text, disk: refused.length > 0 && disk } : null };
}

async function view() {
  const { inputs, visit } = state;
  viewing = { visit, controller: new AbortController() };
  const { signal } = viewing.controller;
  try {
    await receive(await ask("view", inputs, signal), { inputs, visit });
  } catch (error) {
    if (error instanceof Unreachable) throw error;
    if (!signal.aborted) update({ failure: { inputs, message: error.message } });
  } finally {
    viewing = null;
  }
}

let compositionEnded = () => {};

async function receive(answer, { inputs, visit }) {
  const { selection } = answer;
  const isTypedOver = () => state.outbox.some((job) => job.visit === visit && job.name === "edit" && !job.isEarly);
  const changesEditor = visit === state.visit && !isTypedOver() && (!current() || selection?.text !== editorText());
  if (state.isComposing && changesEditor) await new Promise((resolve) => (compositionEnded = resolve));
  // The line went just as a key was pressed. Once sent, that key makes it a stranded draft.
  if ((!selection || answer.removed) && isTypedOver() && sendable().length) return;

  const changes = landEarlyJobs(selection, visit);
  if (visit === state.visit) {
    if (answer.removed) changes.visit = ++visit; // It is another unit, so another visit.
    else if (selection && current()?.selection) carry(current().selection.anchor, selection.anchor);
    const place = selection ? { anchor: selection.anchor, file: selection.file, id: selection.id } : {};
    const answered = { inputs: { ...inputs, ...place }, visit };
    Object.assign(changes, { answer, answered, revision: answer.revision, delivered: [], failure: null });
    // Why a save was refused holds only until the files change.
    changes.refused = state.refused.filter(({ disk }) => disk === answer.disk);
    if (state.notice?.disk && state.notice.disk !== answer.disk) changes.notice = null;
    if (answer.removed && !state.notice?.undo) changes.notice = { text: `${answer.removed} is no longer in the source, so this is the next unit.` };
    changes.inputs = inputs === state.inputs ? answered.inputs : { ...state.inputs, ...place };
  }
  update(changes);
}

// Text that was typed before its line arrived goes at that line's end.
function landEarlyJobs(selection, visit) {
  const early = state.outbox.filter((job) => job.isEarly && job.visit === visit);
  if (!early.length) return {};
  if (!selection) {
    for (const job of early) job.refusal = "There is no such line, so this text has no place. Copy it before you leave the page.";
    return { outbox: state.outbox.filter((job) => !early.includes(job) || job.text) };
  }
  let was = selection.text;
  for (const job of early) {
    Object.assign(job, { isEarly: false, refusal: null, request: { ...job.request, ...placeOf(selection), was } });
    if (job.name !== "edit") continue;
    const added = selection.multiline ? job.text : withoutLineBreaks(job.text, selection.syntax);
    Object.assign(job, { text: (was = selection.text + added), saved: selection.saved });
  }
  return visit === state.visit && state.hit ? { hit: { ...state.hit, range: null } } : {};
}

async function poll() {
  let pause = POLL_MILLISECONDS;
  if (!document.hidden || state.trouble) {
    const before = state.answer;
    try {
      const { revision, is_busy } = await ask("revision", {});
      // The server measures a catalog a little at each request. Typing comes first.
      if (is_busy && !isRunning) pause = 0;
      // A view that came meanwhile knows better.
      const isNews = state.answer === before && revision !== state.revision;
      // A failure stays up while its view is tried again.
      const failure = state.failure && { ...state.failure, inputs: null };
      if (isNews || state.trouble || failure) update({ revision, trouble: null, failure });
    } catch (error) {
      if (error.message !== state.trouble) update({ trouble: error.message });
    }
  }
  setTimeout(poll, pause);
}

export function start() {
  // What the server has not taken outlasts a reload, and the opening of a new address in this tab.
  Object.assign(state, JSON.parse(stored("sessionStorage", "unsent")));
  stored("sessionStorage", "unsent", "{}");
  addEventListener("pagehide", () => stored("sessionStorage", "unsent", JSON.stringify({ outbox: state.outbox, visit: state.visit + 1 })));
  subscribe(() => {
    if (!state.isComposing) compositionEnded();
    run();
  });
  setTimeout(poll, POLL_MILLISECONDS);
  addEventListener("beforeunload", (event) => state.outbox.length && event.preventDefault());
}
