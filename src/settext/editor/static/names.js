// What lines and files are called.
import { element, unitsBefore, withMark } from "./common.js";
import { sharedEnds } from "./difference.js";
import { state } from "./state.js";

const END_LENGTH = 8;

// Of a file that is gone, only the name is left to go by.
export const isStory = (file) => state.answer?.files.find(({ name }) => name === file)?.is_story ?? /\.yarn$/i.test(file);
export const nounOf = (file) => (isStory(file) ? "node" : "id");

export const placeName = ({ file, id }) => (id ? `${file}, ${nounOf(file)} ${id}` : file);

// A name that, short of room, gives up first what it shares with its neighbours, and never its end.
export function shrinkingName(name, neighbours, mark) {
  const letters = [...name];
  const end = Math.max(letters.length - END_LENGTH, 0);
  const others = neighbours.filter((other) => other && other !== name);
  const alike = others.map((other) => sharedEnds(letters, [...other])[0]).filter((count) => count > letters.length / 3);
  const shared = alike.length ? Math.min(...alike) : 0;
  const word = [...name.slice(0, unitsBefore(name, shared)).replace(/[\p{L}\p{N}]{0,8}$/u, "")].length;
  const cuts = [0, Math.min(word, end), end, letters.length];
  const parts = ["shared", "own", "end"].map((className, index) => {
    const [from, to] = cuts.slice(index);
    const part = mark?.map((offset) => Math.min(Math.max(offset, from), to) - from);
    const pieces = withMark(letters.slice(from, to).join(""), part?.[0] < part?.[1] && part);
    return from < to && element("span", { className: to - from > 3 ? className : "end" }, ...pieces);
  });
  return element("span", { className: "name", title: name, dir: "auto" }, ...parts);
}
