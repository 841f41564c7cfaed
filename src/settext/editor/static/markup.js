// The little that the page knows of markup: enough to tint it, and to tell its direction.
import { element } from "./common.js";
import { state } from "./state.js";

const IN_YARN = /<<.*?>>|\[.*?\]|\{.*?\}|#line:\S+/.source;
const UNESCAPED = /(?<=(?<!\\)(?:\\\\)*)/.source;
const RIGHT_TO_LEFT = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;

// Only the server knows which words in angle brackets are Unity's tags.
function pattern(syntax) {
  const tag = `</?(?:(?:${state.answer?.unity_tags.join("|")})(?![\\w-])|#)[^<>]*>`;
  return syntax === "yarn" ? new RegExp(`(?=[<[{#])${UNESCAPED}(?:${IN_YARN}|${tag})`, "gi") : /\|[^|]*\|/g;
}

export const lineBreak = (syntax) => (syntax === "yarn" ? "[br/]" : "|line|");

// A pasted line often brings its line's end along, which is not meant as a break.
export const withoutLineBreaks = (text, syntax) =>
  text.replace(/\n+$/, "").replaceAll("\n", syntax === "yarn" ? " " : lineBreak(syntax));

export const commandsIn = (text, syntax) => [...text.matchAll(pattern(syntax))];
export const isProse = (text, syntax) => text.replace(pattern(syntax), "").length * 3 >= text.length * 2;
export const isRightToLeft = (text) => text.search(RIGHT_TO_LEFT) >= 0;

// That of most of the words. The browser would go by the first letter, which is often a command's.
export function directionOf(text, syntax, ofLanguage = "ltr") {
  const letters = text.replace(pattern(syntax), "").replace(/\P{L}/gu, "");
  if (!letters) return ofLanguage;
  return letters.replace(RIGHT_TO_LEFT, "").length * 2 < letters.length ? "rtl" : "ltr";
}

// The text in spans, by command and by the marks: {range, className}, of which later ones win.
export function tinted(text, syntax, marks = []) {
  const kinds = new Array(text.length).fill("");
  for (const { index, 0: command } of commandsIn(text, syntax)) kinds.fill("command", index, index + command.length);
  for (const { range, className } of marks) kinds.fill(className, ...range);
  const spans = document.createDocumentFragment();
  for (let start = 0, end = 1; end <= text.length; end++) {
    if (kinds[end] === kinds[start]) continue;
    spans.append(element("span", { className: kinds[start] }, text.slice(start, end)));
    start = end;
  }
  return spans;
}

export const markupBlock = (text, syntax, marks) =>
  element("pre", { className: "markup", dir: directionOf(text, syntax), tabIndex: 0 }, tinted(text, syntax, marks));
