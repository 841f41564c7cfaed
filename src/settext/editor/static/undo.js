// Each line's own undo history. The browser has one for the whole editor, whichever line it holds.
const PAUSE_MILLISECONDS = 1000;
const STEPS_KEPT = 500;

const histories = new Map(); // By anchor: {undo, redo}, each a list of {before, after}.

// A history counts only while it leads to the text at hand, and not after a change from elsewhere.
export function has(anchor, direction, text) {
  const step = histories.get(anchor)?.[direction].at(-1);
  return step !== undefined && text === (direction === "undo" ? step.after : step.before);
}

export function record(anchor, step) {
  const steps = has(anchor, "undo", step.before) ? histories.get(anchor).undo : [];
  const [last, time] = [steps.at(-1), performance.now()];
  const isInTime = step.run === "composition" || time - last?.time < PAUSE_MILLISECONDS;
  if (step.run && last?.run === step.run && isInTime) Object.assign(last, { after: step.after, time });
  else steps.push({ ...step, time });
  histories.set(anchor, { undo: steps.slice(-STEPS_KEPT), redo: [] });
}

// The server gives a line a new anchor when its text is reworded on disk.
export function carry(from, to) {
  if (histories.has(from) && !histories.has(to)) histories.set(to, histories.get(from));
}

// Makes the next key start a step of its own.
export function endRun(anchor) {
  const last = histories.get(anchor)?.undo.at(-1);
  if (last) last.run = null;
}

export function take(anchor, direction) {
  const history = histories.get(anchor);
  const step = history[direction].pop();
  history[direction === "undo" ? "redo" : "undo"].push({ ...step, run: null });
  endRun(anchor);
  return step;
}
