// The address holds the whole state, so that a view can be bookmarked and Back undoes a search.

const ASKING = ["episode", "at_match", "at_period", "at_s", "at_side", "text", "sketch", "playlist"];
const FILTERS = [...$("filters").elements].map((control) => control.name);

const address = {
  get: (name) => new URLSearchParams(location.search).get(name),

  /** Empty values are dropped. With `remember`, Back returns to the state before. */
  set(changes, remember = false) {
    const state = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value == null || value === "") state.delete(name);
      else state.set(name, value);
    }
    history[remember ? "pushState" : "replaceState"](null, "", `?${state}`);
  },

  /** What to send to the server, or null if nothing is asked. */
  question() {
    if (!ASKING.some(this.get)) return null;
    return Object.fromEntries([...ASKING, ...FILTERS].filter(this.get).map((name) => [name, this.get(name)]));
  },
};

async function request(route, parameters = {}, options = {}) {
  const response = await fetch(`/api/${route}?${new URLSearchParams(parameters)}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("Backline is not running. Start `backline serve` again.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? "Backline failed. The terminal that runs `backline serve` says why.");
}

const api = async (...parts) => (await request(...parts)).json();

function tell(problem) {
  $("problem").textContent = problem ?? "";
  $("problem").hidden = !problem;
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") tell(event.reason.message);
});
