// Clips as cards, and a reel as the query beside its results.

const endingTag = (clip) => html(`span.tag.${clip.tone}`, {}, clip.ending);

function legend(attack = "Attack", defence = "Defence") {
  const key = (kind, name) => html("span", {}, html(`i.key.${kind}`), name);
  return html("p.legend", {}, key("attacker", attack), key("defender", defence), key("ball", "Ball: last 5 s, next 2 s dotted"));
}

function likeness({ distance_m: distanceM, mirrored }) {
  return html("p.likeness", {},
    distanceM != null &&
      html("span.tag", { title: "The mean gap between the two attacks' runs and ball paths" }, `${distanceM.toFixed(1)} m apart`),
    mirrored && html("span.tag", { title: "Left and right are swapped to match the attack" }, "Mirrored"));
}

class Card {
  constructor(clip, viewFromM, badge = "") {
    this.clip = clip;
    this.track = new Track(clip.track);
    this.pitch = new Pitch(`${clip.attacking_team} attack ${clip.defending_team}`, viewFromM).show(this.track).draw(0);
    this.actions = html("div.actions");
    this.text = html("p.text");
    this.element = html("article.card", { "data-episode": clip.id },
      html("header", { title: clip.fixture },
        badge && html("span.badge", {}, badge),
        html("div", {},
          html("h3", {}, html("i.key.defender", { title: "Defends" }), clip.defending_team),
          html("time", {}, clip.clock),
          html("p.muted", {}, html("i.key.attacker", { title: "Attacks" }), clip.attacking_team))),
      html("div.picture", {}, this.pitch.element, likeness(clip), this.actions),
      html("p.tags", {},
        endingTag(clip),
        clip.differences.map((phrase) => html("span.tag.difference", { title: "Beside the defence that you asked about" }, phrase))),
      this.text);
    this.explain(clip);
  }

  explain({ rationale, rationale_source: source, note }) {
    const credit = source === "llm" && html("span.muted", {}, " (language model)");
    this.text.replaceChildren(...[rationale ?? note, credit].filter(Boolean));
  }
}

function contrastPanel(contrast) {
  const [opening, ...details] = contrast.sentences;
  return html("aside.contrast", {},
    html("h3", {}, "Shot or no shot?"),
    html("p", {}, opening),
    details.length > 0 && html("ul", {}, details.map((sentence) => html("li", {}, sentence))));
}

/** The stage holds the query, over which a result's defence can be laid; with no query, any clip. */
class Comparison {
  constructor(reel, onChoice = () => {}) {
    this.viewFromM = reel.view_from_m;
    this.clock = new Clock((timeS) => [this, ...this.cards].forEach(({ pitch }) => pitch?.draw(timeS)));
    this.cards = reel.clips.map((clip, index) => new Card(clip, this.viewFromM, String(index + 1)));
    this.query = reel.query && new Card(reel.query, this.viewFromM, "Query");
    this.attack = this.query?.track ?? (reel.sketch && new Track(reel.sketch));
    this.pitch = this.query?.pitch ?? (reel.sketch && new Pitch("Your sketch", this.viewFromM));
    this.holder = html("div", {}, this.query?.element ??
      (reel.sketch && html("article.card", {}, html("header", {}, html("h3", {}, "Your sketch")), this.pitch.element)));
    this.caption = html("p.overlaid", { "aria-live": "polite" });
    this.stage = html("div.asked", {}, this.holder, this.clock.element, this.caption, legend());
    this.results = html("div", {},
      reel.notes.map((note) => html("p.note", {}, note)),
      html("div.cards", {}, this.cards.map((card) => card.element)),
      reel.contrast && this.cards.length > 0 && contrastPanel(reel.contrast));
    this.buttons = this.cards.map((card, index) => card.actions.appendChild(html("button", {
      type: "button", title: this.attack && "Lay this defence over the attack that you asked about",
      onclick: () => onChoice(this.choose(this.chosen === index && this.attack ? null : index)),
    }, this.attack ? "Overlay" : "Enlarge")));
    this.choose(null);
  }

  /** Puts a card, or none, on the stage. Returns the index of the one that is there. */
  choose(index) {
    const card = this.cards[index] ?? (this.attack ? null : this.cards[0]);
    this.chosen = card ? this.cards.indexOf(card) : null;
    this.buttons.forEach((button, at) => button.setAttribute("aria-pressed", at === this.chosen));
    if (this.attack) this.overlay(card);
    else if (card) this.enlarge(card);
    this.pitch?.draw(this.clock.timeS);
    return this.chosen;
  }

  overlay(card) {
    this.pitch.show(this.attack, card?.track);
    const ghosts = this.query ? " Outlines: what really happened." : "";
    this.caption.textContent = card ? `Blue: the defence of clip ${this.chosen + 1}.${ghosts}` : "";
  }

  enlarge(card) {
    const large = new Card({ ...card.clip, rationale: null }, this.viewFromM, String(this.chosen + 1));
    this.pitch = large.pitch;
    this.holder.replaceChildren(large.element);
  }
}
