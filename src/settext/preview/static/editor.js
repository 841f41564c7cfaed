// The markup editor: tints commands, and shows findings at their text.
import { $, element } from "./common.js";

const MARK_LENGTH = 24;
const COMMANDS = { settext: /\|[^|]*\|/g, yarn: /<<.*?>>|\[.*?\]|\{.*?\}|#line:\S+/g };

// The server counts code points; JavaScript counts UTF-16 units.
const unitsBefore = (text, offset) => [...text].slice(0, offset).join("").length;

function extent(text, offset) {
  const start = Math.min(unitsBefore(text, offset), Math.max(text.length - 1, 0));
  const piece = /^(\|[^|]*\||[^ \n|]+|.)/s.exec(text.slice(start))?.[0] ?? "";
  return [start, start + (piece[0] === "|" ? piece.length : Math.min(piece.length, MARK_LENGTH))];
}

export function paintMarks(findings = []) {
  const text = $("text").value;
  const kinds = new Array(text.length).fill("");
  for (const command of text.matchAll(COMMANDS[$("text").dataset.syntax ?? "settext"])) {
    kinds.fill("command", command.index, command.index + command[0].length);
  }
  for (const severity of ["note", "warning", "error"]) {
    for (const finding of findings.filter((each) => each.severity === severity)) {
      kinds.fill(severity, ...extent(text, finding.offset));
    }
  }
  const spans = document.createDocumentFragment();
  for (let start = 0, end = 1; end <= text.length; end++) {
    if (kinds[end] === kinds[start]) continue;
    spans.append(element("span", { className: kinds[start] }, text.slice(start, end)));
    start = end;
  }
  $("marks").replaceChildren(spans, "\n");
}

export function showFindings(findings) {
  paintMarks(findings);
  const items = findings.map((finding) => {
    const onclick = () => {
      $("text").focus();
      $("text").setSelectionRange(...extent($("text").value, finding.offset));
    };
    const content = [element("b", {}, finding.code), finding.message, element("small", {}, finding.advice)];
    return element("li", { className: finding.severity }, element("button", { onclick }, ...content));
  });
  $("findings").replaceChildren(...(items.length ? items : [element("li", { className: "quiet" }, "None.")]));
}
