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

class Comparison {
  constructor(reel, onOverlay = () => {}) {
    this.onOverlay = onOverlay;
    this.clock = new Clock((timeS) => this.pitches.forEach((pitch) => pitch.draw(timeS)));
    this.cards = reel.clips.map((clip, index) => new Card(clip, reel.view_from_m, String(index + 1)));
    this.query = reel.query && new Card(reel.query, reel.view_from_m, "Query");
    this.attack = this.query?.track ?? (reel.sketch && new Track(reel.sketch));
    this.pitch = this.query?.pitch ?? (reel.sketch && new Pitch("Your sketch", reel.view_from_m).show(this.attack));
    this.pitches = [this.pitch, ...this.cards.map((card) => card.pitch)].filter(Boolean);
    this.caption = html("p.overlaid", { "aria-live": "polite" });
    if (this.attack) this.cards.forEach((card, index) => this.offerOverlay(card, index));

    const asked = this.query?.element ??
      (this.pitch && html("article.card", {}, html("header", {}, html("h3", {}, "Your sketch")), this.pitch.element));
    this.stage = html("div.asked", {}, asked, this.caption, this.clock.element, legend());
    this.results = html("div", {},
      reel.notes.map((note) => html("p.note", {}, note)),
      html("div.cards", {}, this.cards.map((card) => card.element)),
      reel.contrast && this.cards.length > 0 && contrastPanel(reel.contrast));
  }

  offerOverlay(card, index) {
    card.overlayButton = html("button", {
      type: "button", "aria-pressed": false, title: "Lay this defence over the attack that you asked about",
      onclick: () => this.onOverlay(this.overlay(this.overlaid === card ? null : index)),
    }, "Overlay");
    card.actions.append(card.overlayButton);
  }

  /** Returns the index of the card that is now laid over the query, or null. */
  overlay(index) {
    const card = (this.overlaid = (this.attack && this.cards[index]) || null);
    if (!this.attack) return null;
    this.cards.forEach((other) => other.overlayButton.setAttribute("aria-pressed", other === card));
    this.pitch.show(this.attack, card?.track).draw(this.clock.timeS);
    const ghosts = this.query ? ` Outlines: where ${this.query.clip.defending_team} stood.` : "";
    this.caption.textContent = card ? `Blue: ${card.clip.defending_team} from clip ${index + 1}.${ghosts}` : "";
    return card && index;
  }
}
