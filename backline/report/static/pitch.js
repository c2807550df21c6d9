// The one pitch player. Attackers are circles and defenders squares, so colour is never the only cue.

const TRAIL_S = 2.5, BALL_TRAIL_S = 5, BALL_AHEAD_S = 2, WHOLE_PITCH = -55.5;

function markings([length, width]) {
  const end = (x, inwards) => [
    svg("path", { d: `M${x} -20.16h${16.5 * inwards}v40.32H${x}M${x} -9.16h${5.5 * inwards}v18.32H${x}` }),
    svg("path", { d: `M${x + 16.5 * inwards} -7.31a9.15 9.15 0 0 ${inwards > 0 ? 1 : 0} 0 14.62` }),
    svg("circle", { cx: x + 11 * inwards, r: 0.15 }),
    svg("path.goal", { d: `M${x} -3.66h${-1.6 * inwards}v7.32H${x}` }),
  ];
  const ownGoal = GOAL_X - length, halfway = GOAL_X - length / 2;
  return svg("g.markings", {},
    svg("rect", { x: ownGoal, y: -width / 2, width: length, height: width }),
    svg("path", { d: `M${halfway} ${-width / 2}v${width}` }),
    svg("circle", { cx: halfway, r: 9.15 }),
    end(ownGoal, 1), end(GOAL_X, -1));
}

function convexHull(points) {
  const sorted = [...points].sort((a, b) => a.x - b.x || a.y - b.y);
  const turn = (o, a, b) => (a.x - o.x) * (b.y - o.y) - (a.y - o.y) * (b.x - o.x);
  const half = (list) => list.reduce((hull, point) => {
    while (hull.length > 1 && turn(hull.at(-2), hull.at(-1), point) <= 0) hull.pop();
    return [...hull, point];
  }, []).slice(0, -1);
  return [...half(sorted), ...half(sorted.reverse())].map(({ x, y }) => `${x},${y}`).join(" ");
}

function marker(node, shirt) {
  if (node === BALL) return svg("g.ball", {}, svg("circle", { r: 0.95 }));
  const shape = node < 11 ? svg("circle", { r: 1.55 }) : svg("rect", { x: -1.4, y: -1.4, width: 2.8, height: 2.8, rx: 0.6 });
  const role = `g.${node < 11 ? "attacker" : "defender"}${node % 11 ? "" : ".keeper"}`;
  return svg(role, {}, shape, shirt != null && svg("text", { y: 0.68 }, String(shirt)));
}

/** Some nodes of one track, with their trails. */
class Layer {
  constructor(track, nodes, kind) {
    Object.assign(this, { track, nodes });
    this.block = nodes === DEFENDERS && svg("polygon.block");
    this.trails = nodes.map(() => svg("path.trail"));
    this.ahead = nodes[0] === BALL && svg("path.trail.ahead");
    this.markers = nodes.map((node) => marker(node, track.shirts[node]));
    this.below = svg(`g.${kind}`, {}, this.block, this.trails, this.ahead);
    this.above = svg(`g.${kind}`, {}, this.markers);
  }

  draw(timeS) {
    const points = this.nodes.map((node, index) => {
      const point = this.track.at(timeS, node);
      this.markers[index].setAttribute("transform", `translate(${point.x} ${point.y})`);
      this.markers[index].setAttribute("opacity", point.opacity);
      const lengthS = node === BALL ? BALL_TRAIL_S : TRAIL_S;
      this.trails[index].setAttribute("d", this.track.path(node, timeS - lengthS, timeS));
      if (node !== BALL) this.trails[index].setAttribute("opacity", point.opacity);
      return point;
    });
    if (this.ahead) this.ahead.setAttribute("d", this.track.path(BALL, timeS, timeS + BALL_AHEAD_S));
    const outfield = points.slice(1).filter((point) => point.opacity === 1);
    // The outline of a few players in view would pass for a compact block.
    if (this.block) this.block.setAttribute("points", outfield.length >= 6 ? convexHull(outfield) : "");
    return points.some((point) => point.opacity > 0);
  }
}

class Pitch {
  /** Shows the pitch from `fromM` along it up to the goal under attack. */
  constructor(label, fromM = WHOLE_PITCH) {
    this.layers = [];
    this.lines = svg("g", {}, markings([105, 68]));
    this.backdrop = svg("g");
    this.play = svg("g");
    this.gap = svg("text.gap", { x: (fromM + 55.5) / 2, y: 1, visibility: "hidden" }, "Not tracked");
    const viewBox = `${fromM} -36.5 ${55.5 - fromM} 73`;
    this.element = svg("svg.pitch", { viewBox, preserveAspectRatio: "xMaxYMid meet", role: "img", "aria-label": label }, this.lines, this.backdrop, this.play, this.gap);
  }

  /** `defence`, if given, is laid over the attack, and the attack's own defenders become outlines. */
  show(track, defence = null) {
    this.layers = [
      new Layer(track, DEFENDERS, defence ? "ghost" : "defence"),
      defence && new Layer(defence, DEFENDERS, "defence"),
      new Layer(track, ATTACKERS, "attack"),
      new Layer(track, [BALL], "route"),
    ].filter(Boolean);
    this.lines.replaceChildren(markings(track.pitchM));
    this.play.replaceChildren(...this.layers.map((layer) => layer.below), ...this.layers.map((layer) => layer.above));
    return this;
  }

  draw(timeS) {
    const seen = this.layers.map((layer) => layer.draw(timeS));
    this.gap.setAttribute("visibility", seen.includes(true) ? "hidden" : "visible");
    return this;
  }
}
