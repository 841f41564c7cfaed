// One play on the server. It takes what the player did, each with its time, and gives frames.
import { Unreachable, ask, element } from "./common.js";

const FRAME_MILLISECONDS = 30;
const INPUTS_A_REQUEST = 40;

export class Play {
  frame = null;
  stamps = new Map();
  #inputs = [];
  #startedAt = null;
  #isStopped = false;
  #wake = () => {};

  // Resolves to how it ended: {}, {fault}, or {lost} if another try may help. `show` gets each frame.
  async run(request, show) {
    try {
      const { play: token } = await ask("play", request);
      this.#startedAt = performance.now();
      while (await this.#isWatched()) {
        this.#inputs.push({ kind: "time", at: this.#seconds(performance.now()) });
        const inputs = JSON.stringify(this.#inputs.splice(0, INPUTS_A_REQUEST));
        const frame = await ask("step", { play: token, inputs });
        if (!frame.blits) return frame;
        await this.#load(frame);
        if (this.#isStopped) break;
        this.#put(frame, show);
        if (frame.wait === "finished" && !frame.backlog) return {};
        if (!this.#inputs.length) await this.#sleep(FRAME_MILLISECONDS);
      }
      await ask("step", { play: token, end: "1" });
      return {};
    } catch (error) {
      return error instanceof Unreachable ? { lost: true } : { fault: error.message };
    } finally {
      this.#isStopped = true;
      this.stamps.clear();
    }
  }

  stop() {
    this.#isStopped = true;
    this.#wake();
  }

  // `time` is the event's own, which stays true however late the page or the server gets to it.
  send(input, time = performance.now()) {
    if (this.#isStopped) return;
    this.#inputs.push({ ...input, at: this.#seconds(time) });
    if (input.kind !== "point") this.#wake();
  }

  isWaitingToSend(kind) {
    return this.#inputs.some((input) => input.kind === kind);
  }

  #seconds(time) {
    return this.#startedAt === null ? 0 : Math.max(time - this.#startedAt, 0) / 1000;
  }

  async #isWatched() {
    const wake = () => this.#wake();
    document.addEventListener("visibilitychange", wake);
    while (document.hidden && !this.#isStopped) await this.#sleep();
    document.removeEventListener("visibilitychange", wake);
    return !this.#isStopped;
  }

  #sleep(milliseconds) {
    return new Promise((resolve) => {
      this.#wake = resolve;
      if (milliseconds) setTimeout(resolve, milliseconds);
    });
  }

  #load(frame) {
    for (const number of frame.forget) this.stamps.delete(number);
    return Promise.all(Object.entries(frame.stamps).map(([number, src]) => {
      const image = element("img", { src });
      this.stamps.set(Number(number), image);
      return image.decode();
    }));
  }

  #put(frame, show) {
    const before = this.frame;
    this.frame = frame;
    show(frame, before);
    const [was, number] = [before, frame].map((each) => each?.prompt?.number ?? 0);
    if (number !== was) this.send({ kind: "shown", number });
  }
}
