// The report's pitches, and the viewer that its numbers open.

const PATTERN_VIEW_M = -16;
const listAt = (anchor) => DATA.lists[Number(anchor.split("-").at(-1))];

let viewed = null;
const viewerClock = new Clock((timeS) => viewed?.pitch.draw(timeS));

function view(list, position) {
  const number = list.clips[position];
  viewed = new Card(DATA.clips[number], Math.min(-35, DATA.views_from_m[number]));
  $("viewer-clip").replaceChildren(viewed.element, viewerClock.element, legend());
  $("viewer-list").querySelectorAll("button").forEach((row, index) => row.setAttribute("aria-pressed", index === position));
  $("viewer-list").children[position].scrollIntoView({ block: "nearest" });
  Clock.active = viewerClock;
  viewerClock.start();
}

function openViewer(list, position = 0) {
  $("viewer-title").textContent = `${list.title} (${list.clips.length})`;
  $("viewer-list").replaceChildren(...list.clips.map((number, index) => {
    const clip = DATA.clips[number];
    return html("li", {}, html("button", { type: "button", title: clip.fixture, onclick: () => view(list, index) },
      html("b", {}, clip.clock), html("span", {}, clip.attacking_team), endingTag(clip)));
  }));
  $("viewer").showModal();
  document.activeElement.blur();
  view(list, position);
}

function drawBlock(holder) {
  const block = DATA.blocks[holder.dataset.block];
  const roles = block.roles_m.map(([x, y]) => ({ x, y: -y }));
  const line = (kind, heightM) => svg(`path.${kind}`, { d: `M${GOAL_X - heightM} -34v68` });
  const pitch = new Pitch("The average shape of the block", -45);
  pitch.backdrop.append(
    svg("polygon.block", { points: convexHull(roles) }),
    line("library-line", block.library_line_m),
    line("own-line", block.line_m),
    svg("text.height", { x: GOAL_X - block.line_m - 1.5, y: 31.5 }, `${Math.round(block.line_m)} m`),
    ...roles.map(({ x, y }) => svg("g", { transform: `translate(${x} ${y}) scale(1.25)` }, marker(DEFENDERS[1]))));
  holder.append(pitch.element);
}

function ballRoute(clip) {
  const track = new Track(clip.track);
  const untilS = clip.anchor === clip.setting && clip.anchor !== "open_play" ? BALL_AHEAD_S : 0;
  const end = track.at(untilS, BALL);
  return svg(`g.ball-route.${clip.tone}`, {},
    svg("path", { d: track.path(BALL, untilS ? 0 : -BALL_TRAIL_S, untilS) }),
    end.opacity > 0 && svg("circle", { cx: end.x, cy: end.y, r: { conceded: 1.5, shot: 1 }[clip.tone] ?? 0.6 }));
}

function drawPattern(card) {
  const list = listAt(card.dataset.list), clips = list.clips.map((number) => DATA.clips[number]);
  const harm = (clip) => ["shot", "conceded"].indexOf(clip.tone);
  const worstFirst = [...clips].sort((a, b) => harm(b) - harm(a));
  const routes = new Pitch("The ball's path in every attack of the pattern", PATTERN_VIEW_M);
  routes.backdrop.append(...worstFirst.map(ballRoute).reverse());
  const typical = new Pitch("The pattern's typical attack", PATTERN_VIEW_M).show(new Track(clips[0].track)).draw(0);
  const figure = (pitch, caption, ...more) =>
    html("figure.picture", { onclick: () => openViewer(list) }, pitch.element, html("figcaption.likeness", {}, html("span.tag", {}, caption)), more);
  card.querySelector(".views").append(
    figure(routes, "Every ball path"),
    figure(typical, `Typical: ${clips[0].attacking_team}, ${clips[0].clock}`,
      html("div.actions", {}, html("button", { type: "button" }, "Watch"))));
  card.querySelector(".units").append(...worstFirst.map((clip) =>
    html(`i.unit.${clip.tone}`, {
      title: `${clip.attacking_team}, ${clip.clock}: ${clip.ending}`,
      onclick: () => openViewer(list, clips.indexOf(clip)),
    })));
}

function drawLesson(section) {
  const comparison = new Comparison(DATA.lessons[section.dataset.lesson]);
  section.append(html("div.comparison", {}, comparison.stage, comparison.results));
  comparison.stage.append(...section.querySelectorAll(".contrast"));
  section.addEventListener("pointerdown", () => (Clock.active = comparison.clock));
  section.addEventListener("focusin", () => (Clock.active = comparison.clock));
  addEventListener("beforeprint", () => comparison.clock.hold(0));
  comparison.clock.hold(0);
}

document.querySelectorAll("[data-block]").forEach(drawBlock);
document.querySelectorAll(".pattern").forEach(drawPattern);
document.querySelectorAll(".lesson").forEach(drawLesson);

const openFromAddress = () => /^#clips-\d+$/.test(location.hash) && listAt(location.hash) && openViewer(listAt(location.hash));
addEventListener("hashchange", openFromAddress);
openFromAddress();
$("close").addEventListener("click", () => $("viewer").close());
$("viewer").addEventListener("click", (event) => event.target === $("viewer") && $("viewer").close());
$("viewer").addEventListener("close", () => {
  viewerClock.pause();
  Clock.active = null;
  history.replaceState(null, "", location.pathname);
});
