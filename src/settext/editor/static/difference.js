// Where two texts differ.
const MOST_COMPARISONS = 1_000_000;

// How many items two strings or arrays share at their start, and then at their end.
export function sharedEnds(a, b) {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return [head, tail];
}

// Where a place in one text is in the other. A place in what changed goes to the change's end.
export function mover(before, after) {
  const [head, tail] = sharedEnds(before, after);
  return (offset) => (offset <= head ? offset : after.length - Math.min(tail, before.length - offset));
}

// For each of two texts, marks on the words that the other lacks.
export function differences(...texts) {
  const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
  const words = texts.map((text) => Array.from(segmenter.segment(text), ({ segment, index }) => ({ segment, index })));
  const [head, tail] = sharedEnds(...words.map((each) => each.map((word) => word.segment)));
  const [a, b] = words.map((each) => each.slice(head, each.length - tail));
  const shared = a.length * b.length > MOST_COMPARISONS ? new Set() : longestCommonSubsequence(a, b);
  return [a, b].map((each) =>
    each.filter((word) => !shared.has(word)).map(({ segment, index }) => ({ range: [index, index + segment.length], className: "differs" })));
}

function longestCommonSubsequence(a, b) {
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  const isSame = (i, j) => a[i].segment === b[j].segment;
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      lengths[i][j] = isSame(i, j) ? lengths[i + 1][j + 1] + 1 : Math.max(lengths[i + 1][j], lengths[i][j + 1]);
    }
  }
  const shared = new Set();
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    if (isSame(i, j)) shared.add(a[i++]).add(b[j++]);
    else if (lengths[i + 1][j] >= lengths[i][j + 1]) i++;
    else j++;
  }
  return shared;
}
