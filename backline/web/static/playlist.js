// Stars, and downloads.

const stars = {
  playlists: [],
  cards: [],

  get name() {
    return address.get("list") ?? "Starred";
  },

  get clips() {
    return this.playlists.find((playlist) => playlist.name === this.name)?.clips ?? [];
  },

  has(clip) {
    return this.clips.some(({ id, side }) => id === clip.id && side === clip.attacking_side);
  },

  offer(cards) {
    this.cards = cards;
    for (const card of cards) {
      card.star = html("button.star", { type: "button", "aria-label": "Star", onclick: () => this.toggle(card.clip) });
      card.actions.prepend(card.star);
    }
    this.show();
  },

  async toggle(clip) {
    const { match, period, time_s, attacking_side, anchor } = clip;
    const body = JSON.stringify({ playlist: this.name, match, period, time_s, attacking_side, anchor });
    this.show(await api(this.has(clip) ? "unstar" : "star", {}, { method: "POST", headers: { "Content-Type": "application/json" }, body }));
  },

  show(playlists = this.playlists) {
    this.playlists = playlists;
    if (document.activeElement !== $("list")) $("list").value = this.name;
    $("lists").replaceChildren(...playlists.map(({ name }) => html("option", { value: name })));
    $("show-list").textContent = `★ ${this.clips.length}`;
    $("show-list").disabled = !this.clips.length;
    for (const card of this.cards) {
      card.star.setAttribute("aria-pressed", this.has(card.clip));
      card.star.textContent = this.has(card.clip) ? "★" : "☆";
    }
  },
};

$("list").addEventListener("change", () => {
  address.set({ list: $("list").value.trim() });
  stars.show();
});

async function download(button) {
  button.disabled = true;
  tell(null);
  const response = await request(`export/${button.value}`, address.question()).finally(() => (button.disabled = false));
  const suffix = response.headers.get("Content-Disposition").split(".").at(-1);
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: `${address.get("playlist") ?? "defences"}.${suffix}` }).click();
  URL.revokeObjectURL(href);
}

for (const button of $("exports").children) button.addEventListener("click", () => download(button));
