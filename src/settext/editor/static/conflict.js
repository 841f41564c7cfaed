// What stands between the picked line and its file, and the ways out.
import { $, button, element, say } from "./common.js";
import { differences } from "./difference.js";
import { copy, dismissOthers, replaceText, revert, save } from "./edits.js";
import { markupBlock } from "./markup.js";
import { thenFocus } from "./navigation.js";
import { editorText, isEdited, selection, syntax } from "./state.js";

const action = (label, act) => button(label, thenFocus(act));

export function render({ refused, answer }) {
  const line = selection();
  const status = isEdited() ? line.status : null;
  const canSave = answer?.saving.allowed;
  const mine = editorText();

  say($("conflict"), status === "conflict" && [line.why, line.id, mine, line.saved, canSave], () => {
    const [yours, disks] = compared(mine, line.saved);
    const saveMine = () => save({ overwrite: line.saved, why: line.why, force: "1" });
    const versions = [
      [element("h3", {}, "Yours", canSave && action(line.is_doubtful ? "Save mine here anyway" : "Save mine", saveMine)), yours],
      [element("h3", {}, "On disk", action("Take the disk’s", revert)), disks],
    ];
    // What may be another text comes first, so that it is seen before it is overwritten.
    if (line.is_doubtful) versions.reverse();
    return [element("p", {}, line.why, " Choose one, or go on editing yours."), ...versions.flat()];
  });

  say($("stranded"), status === "stranded" && [line.why], () => [
    element("p", {}, line.why, answer.catalog && " Enter keeps your text, and goes to the next unit to do."),
    element("p", { className: "keys" }, button("Copy my text", () => copy(editorText())), action("Drop it", revert)),
  ]);

  const refusal = status && status !== "stranded" && refused.find((each) => each.anchor === line.anchor && each.reason !== "conflict");
  say($("refusal"), refusal, () => [
    element("p", {}, `Not saved: ${refusal.message}`),
    refusal.reason === "fields" && action("Save anyway", () => save({ ...refusal.request, fields: "1" })),
  ]);

  say($("others"), line?.others.length && [line.others, mine], () => [
    element("p", {}, "Another tab had different text for this line."),
    ...line.others.flatMap((text) => [
      element("h3", {}, "From the other tab", action("Use this", () => replaceText(text, "You have the other tab’s text."))),
      compared(mine, text)[1],
    ]),
    element("p", { className: "keys" }, action("Forget it", dismissOthers)),
  ]);
}

function compared(...texts) {
  return differences(...texts).map((marks, index) => markupBlock(texts[index], syntax(), marks));
}
