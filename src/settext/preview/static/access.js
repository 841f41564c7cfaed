// The key in the printed address. It is remembered, so that the bare address works from then on.
const given = new URLSearchParams(location.search).get("key");

function remembered(key) {
  try {
    if (key) localStorage.setItem("key", key);
    return localStorage.getItem("key");
  } catch {
    return null; // The browser keeps nothing for this site.
  }
}

remembered(given);

export const accessKey = () => remembered() ?? given ?? "";
