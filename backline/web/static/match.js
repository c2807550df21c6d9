// A match to scrub through. Its periods lie end to end on one "tape", which the clock runs along.

const SIDES = ["home", "away"];
const minutes = (timeS) => `${Math.floor(timeS / 60)}:${String(Math.floor(timeS % 60)).padStart(2, "0")}`;

class MatchView {
  constructor(match) {
    this.match = match;
    this.lengthS = 0;
    for (const period of match.periods) this.lengthS = (period.tapeS = this.lengthS) + period.length_s;
    this.stretches = new Map();
    this.pitch = new Pitch(`${match.teams.home} attack to the right`);
    this.clock = new Clock(() => this.draw(), { fromS: 0, toS: this.lengthS - 0.1, loop: false, stepS: 1, label: (s) => this.label(s) });
    this.cursor = html("i.cursor");
    $("match-pitch").replaceChildren(this.pitch.element);
    $("match-clock").replaceChildren(this.clock.element);
    this.drawTimeline();
  }

  tape(number, timeS) {
    return (this.match.periods.find((period) => period.number === number)?.tapeS ?? 0) + timeS;
  }

  locate(tapeS = this.clock.timeS) {
    const period = this.match.periods.findLast((period) => period.tapeS <= tapeS + 1e-6);
    return { period, timeS: Math.max(0, Math.floor((tapeS - period.tapeS) * 10 + 1e-3) / 10) };
  }

  label(tapeS) {
    const { period: { clock_start_s: startS, regular_s: regularS }, timeS } = this.locate(tapeS);
    return timeS < regularS ? minutes(startS + timeS) : `${(startS + regularS) / 60}+${minutes(timeS - regularS)}`;
  }

  /** The tape's second for "63", "63:20", "45+2:10" or, without extra time, "93:00". */
  find(typed) {
    const wanted = (typed.includes(":") ? typed : `${typed}:00`).replace(/\s/g, "").replace(/^0+(?=\d)/, "");
    const seconds = this.match.periods.flatMap((period) => range(0, Math.ceil(period.length_s)).map((s) => [period, s]));
    const found = seconds.find(([period, s]) => this.label(period.tapeS + s) === wanted) ??
      seconds.find(([period, s]) => minutes(period.clock_start_s + s) === wanted);
    return found && found[0].tapeS + found[1];
  }

  get attackTimes() {
    return this.match.attacks.map((attack) => this.tape(attack.period, attack.time_s));
  }

  /** A stored episode if the clock stands on one, since that knows a corner for a corner. */
  question() {
    const { period, timeS } = this.locate();
    const attack = this.match.attacks.find((attack) => attack.period === period.number && Math.abs(attack.time_s - timeS) < 0.05);
    return attack ? { episode: attack.id } : { at_match: this.match.id, at_period: period.number, at_s: timeS };
  }

  drawTimeline() {
    const { teams, spells, phases, attacks, periods } = this.match;
    const place = (tapeS) => `left: ${(100 * tapeS) / this.lengthS}%`;
    const bands = spells.map(({ side, period, start_s: fromS, end_s: toS, phase }) =>
      svg("rect", { x: this.tape(period, fromS), width: toS - fromS, y: side === "home" ? 0 : 21, height: 19, fill: phases[phase].colour }));
    const marks = attacks.filter(({ tone }) => tone === "conceded" || tone === "shot").map((attack) =>
      html(`button.mark.${attack.tone}.${attack.attacking_side}`, {
        type: "button", style: place(this.tape(attack.period, attack.time_s)),
        title: `${attack.clock} ${attack.attacking_team}: ${attack.ending}`, value: this.tape(attack.period, attack.time_s),
      }));
    const ticks = periods.flatMap((period) => range(0, Math.ceil(Math.min(period.regular_s, period.length_s) / 900)).map((quarter) =>
      html(`span.tick${quarter ? "" : ".kick-off"}`, { style: place(period.tapeS + 900 * quarter) }, `${period.clock_start_s / 60 + 15 * quarter}′`)));
    const strip = svg("svg", { viewBox: `0 0 ${this.lengthS} 40`, preserveAspectRatio: "none", role: "img", "aria-label": "Both teams' phases" }, bands);
    $("tape").replaceChildren(strip, ...ticks, ...marks, this.cursor);
    $("teams").replaceChildren(...SIDES.map((side) => html("p", {}, html(`i.key.${side}`), teams[side])));
    $("phases").replaceChildren(
      ...Object.values(phases).map(({ label, colour }) => html("span", {}, html("i.key", { style: `background: ${colour}` }), label)),
      ...(marks.length ? [html("span", {}, html("i.mark.shot"), "Shot"), html("span", {}, html("i.mark.conceded"), "Goal or penalty")] : []));
  }

  draw() {
    const { period, timeS } = this.locate();
    this.cursor.style.left = `${(100 * this.clock.timeS) / this.lengthS}%`;
    $("now").replaceChildren(...SIDES.map((side) => {
      const spell = this.match.spells.find((s) => s.side === side && s.period === period.number && s.start_s <= timeS && timeS < s.end_s);
      return html("span", {}, html("b", {}, html(`i.key.${side}`), this.match.teams[side]), this.match.phases[spell?.phase]?.label ?? "No phase");
    }));
    const startS = timeS - (timeS % DATA.stretch_s), track = this.stretch(period, startS);
    if (this.clock.frame !== null && startS + DATA.stretch_s < period.length_s) this.stretch(period, startS + DATA.stretch_s);
    if (!track) return;
    if (track !== this.shown) this.pitch.show((this.shown = track));
    this.pitch.draw(timeS - startS);
  }

  /** One request at a time: a drag then skips the stretches that it has already passed. */
  stretch(period, startS) {
    const key = `${period.number} ${startS}`;
    if (!this.stretches.has(key) && !this.loading) {
      this.loading = true;
      api("stretch", { match: this.match.id, period: period.number, start_s: startS })
        .finally(() => (this.loading = false))
        .then((track) => {
          this.stretches.set(key, new Track(track));
          if (this.pitch.element.isConnected) this.draw();
        }, (error) => {
          this.clock.pause();
          tell(error.message);
        });
    }
    return this.stretches.get(key);
  }
}
