export const $ = (id) => document.getElementById(id);

// Strings among the children become text nodes, so a script's text is never read as HTML.
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export async function ask(name, request) {
  let answer;
  try {
    const response = await fetch(`/api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(request),
    });
    answer = await response.json();
  } catch {
    throw new Error("The preview does not answer. Is settext preview still running?");
  }
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// Returns a function that runs `work` once at a time, and once more if called meanwhile.
export function oneAtATime(work, onError) {
  let running = null;
  let again = false;
  async function loop() {
    do {
      again = false;
      await work().catch(onError);
    } while (again);
    running = null;
  }
  return () => {
    if (running) again = true;
    else running = loop();
    return running;
  };
}
