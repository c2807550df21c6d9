// Controls change the address, and the page shows what the address says.

const TABS = ["match", "sketch", "query"];
const sketchpad = new Sketchpad();
let view = null, comparison = null, asking = new AbortController();

function showTab(wanted) {
  const tab = TABS.includes(wanted) && (wanted !== "query" || comparison) ? wanted : "match";
  for (const name of TABS) {
    $(`pane-${name}`).hidden = name !== tab;
    $(`tab-${name}`).setAttribute("aria-pressed", name === tab);
  }
  const active = { match: view?.clock, query: comparison?.clock }[tab] ?? null;
  if (Clock.active !== active) Clock.active?.pause();
  Clock.active = active;
  if (address.get("tab") !== tab) address.set({ tab });
}

async function showMatch() {
  const id = address.get("match") ?? $("match").options[0].value;
  $("match").value = id;
  if (view?.match.id !== id) {
    const match = await api("timeline", { match: id });
    if ($("match").value !== id) return;
    view?.clock.pause();
    view = new MatchView(match);
    const phase = $("filters").elements.phase;
    phase.replaceChildren(phase.options[0], ...Object.entries(match.phases).map(([value, { label }]) => html("option", { value }, label)));
    phase.value = address.get("phase") ?? "";
    if (!$("pane-match").hidden) Clock.active = view.clock;
  }
  const opening = view.match.attacks.findIndex(({ tone }) => tone === "conceded");
  const chosenS = address.get("t") && view.tape(Number(address.get("half")), Number(address.get("t")) || 0);
  view.clock.hold(chosenS ?? view.attackTimes[Math.max(0, opening)] ?? 0);
}

function keepMoment() {
  if (view?.match.id !== $("match").value) return;
  const { period, timeS } = view.locate();
  address.set({ match: view.match.id, half: period.number, t: timeS });
}

function offerSearch({ clip, actions }) {
  // Any second can be starred, so a clip of open play need not be a stored episode.
  const moment = { at_match: clip.match, at_period: clip.period, at_s: clip.time_s, at_side: clip.attacking_side };
  const onclick = () => askAbout(clip.anchor === "open_play" ? moment : { episode: clip.id });
  actions.append(html("button", { type: "button", title: "Find defences like this clip", onclick }, "Similar"));
}

function showReel(reel) {
  comparison?.clock.pause();
  if (reel) reel.notes = reel.notes.map((note) => note.replace("`--outcome any`", "“Any ending”"));
  comparison = reel && new Comparison(reel, (index) => {
    address.set({ overlay: index === null ? null : index + 1 });
    showTab("query");
  });
  $("welcome").hidden = Boolean(reel);
  $("heading").hidden = $("tab-query").disabled = !reel;
  $("tab-query").textContent = !comparison || comparison.attack ? "Query" : "Clip";
  $("title").textContent = reel?.title ?? "";
  $("pane-query").replaceChildren(comparison?.stage ?? "");
  $("results").replaceChildren(comparison?.results ?? "");
  stars.offer(reel ? [comparison.query, ...comparison.cards].filter(Boolean) : []);
  comparison?.cards.forEach(offerSearch);
  if (address.get("overlay")) comparison?.choose(Number(address.get("overlay")) - 1);
  comparison?.clock.hold(0);
  showTab(address.get("tab"));
  if (reel && Clock.active === comparison.clock) comparison.clock.start();
}

async function showAnswer() {
  asking.abort();
  const question = address.question(), { signal } = (asking = new AbortController());
  tell(null);
  $("filters").hidden = Boolean(question?.playlist);
  $("results").setAttribute("aria-busy", Boolean(question));
  let reel = null;
  try {
    reel = question && (await api("search", question, { signal }));
  } finally {
    // After a refusal the last results go too: they would pass for the answer.
    if (!signal.aborted) {
      $("results").setAttribute("aria-busy", false);
      showReel(reel);
    }
  }
  if (reel && question.sketch) sketchpad.json = question.sketch;
  if (reel && !question.playlist) await showRationales(question, signal);
}

async function showRationales(question, signal) {
  const { cards, results } = comparison;
  cards.forEach((card) => card.text.append(html("span.muted", {}, "Writing the rationale…")));
  let told = { results: [], notes: [] };
  try {
    told = await api("rationales", question, { signal });
  } finally {
    cards.forEach((card) => card.explain(told.results.find(({ id }) => id === card.clip.id) ?? {}));
    results.prepend(...told.notes.map((note) => html("p.note", {}, note)));
  }
}

function ask(changes) {
  keepMoment();
  address.set({ overlay: null, tab: "query", ...changes }, true);
  $("text").value = address.get("text") ?? "";
  return showAnswer();
}

const askAbout = (subject) => ask({ ...Object.fromEntries(ASKING.map((name) => [name, null])), ...subject });

function goTo(tapeS) {
  if (tapeS === undefined) return;
  if (Clock.active !== view.clock) showTab("match");
  view.clock.hold(tapeS);
}

function scrub(event) {
  const { left, width } = $("tape").getBoundingClientRect();
  goTo(((event.clientX - left) / width) * view.lengthS);
}

async function showAddress() {
  for (const name of FILTERS) $("filters").elements[name].value = address.get(name) ?? "";
  $("text").value = address.get("text") ?? "";
  await Promise.all([showAnswer(), showMatch(), api("playlists").then((found) => stars.show(found))]);
}

const on = (id, type, handler) => $(id).addEventListener(type, handler);
for (const tab of TABS) on(`tab-${tab}`, "click", () => showTab(tab));
on("match", "change", () => {
  address.set({ match: $("match").value, half: null, t: null }, true);
  showTab("match");
  showMatch();
});
on("tape", "pointerdown", (event) => {
  if (!view || event.target.matches("button")) return;
  $("tape").setPointerCapture(event.pointerId);
  scrub(event);
});
on("tape", "pointermove", (event) => $("tape").hasPointerCapture(event.pointerId) && scrub(event));
on("tape", "click", (event) => event.target.matches("button") && goTo(Number(event.target.value)));
on("previous", "click", () => goTo(view?.attackTimes.findLast((tapeS) => tapeS < view.clock.timeS - 0.05)));
on("next", "click", () => goTo(view?.attackTimes.find((tapeS) => tapeS > view.clock.timeS + 0.05)));
on("go", "change", () => {
  const typed = $("go").value.trim(), tapeS = view?.find(typed);
  tell(typed && tapeS === undefined ? `This match has no ${typed}. Write 63:20, or 45+2:10 in added time.` : null);
  goTo(tapeS);
  $("go").value = "";
  $("go").blur();
  keepMoment();
});
on("find", "click", () => view && askAbout(view.question()));
on("find-sketch", "click", () => askAbout({ sketch: sketchpad.json }));
on("show-list", "click", () => askAbout({ playlist: stars.name }));
on("filters", "change", ({ target }) => {
  if (address.question()) ask({ [target.name]: target.value });
  else address.set({ [target.name]: target.value });
});
on("describe", "submit", (event) => {
  event.preventDefault();
  $("text").blur();
  if ($("text").value.trim()) askAbout({ text: $("text").value.trim() });
});
// When a hand comes off a control, not on every frame: browsers ration changes of address.
for (const type of ["click", "keyup"]) addEventListener(type, () => Clock.active === view?.clock && keepMoment());
addEventListener("popstate", showAddress);
showAddress();
