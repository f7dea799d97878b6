// Takes: find one, hear it, see it, and change it with a word.

import { address, call, finish } from "./api.js";
import { audition, playButton } from "./audition.js";
import { button, empty, facts, fill, form, h, measure, route, say, section, when } from "./dom.js";
import { proposalCard } from "./proposals.js";
import { released } from "./redraw.js";
import { Table } from "./table.js";

const PAGE = 100;
const sound = (take) => address("takes", take.take_id, "sound");

const POINTS = { whoosh: "peak", riser: "top", reverse: "top", drone: "start" };

/** A measure that means nothing for the take's kind is null, and has no line. */
function soundCard(card) {
  const point = POINTS[card.kind] ?? "HIT", loudest = point === "start" ? "At its loudest" : `At the ${point}`;
  const ifAny = (name, value, unit) => value !== null && { [name]: measure(value, unit) };
  return facts({
    Kind: card.kind, ...(card.pitch && { Tuning: `${card.pitch}, ${measure(card.pitch_hz, "Hz", 2)}` }),
    Loudness: measure(card.loudness_lufs, "LUFS"), [loudest]: measure(card.hit_loudness_lufs, "LUFS"),
    "True peak": measure(card.true_peak_dbtp, "dBTP"), [point === "HIT" ? point : `Its ${point}`]: measure(card.hit_s, "s", 3), Tail: measure(card.tail_s, "s", 2),
    ...ifAny("Attack", card.attack_ms, "ms"), ...ifAny("Punch", card.punch_db, "dB"), ...ifAny("Rise", card.rise_db, "dB"),
    Brightness: measure(card.brightness_hz, "Hz", 0), "Low end": measure(card.low_end_db, "dB"), Air: measure(card.air_db, "dB"),
    Correlation: measure(card.correlation, "", 2), "Mono bass loss": measure(card.mono_bass_loss_db, "dB"),
  });
}

const sounding = ({ layers }) => Object.keys(layers).filter((name) => layers[name].sounding).join(", ") || "none sound";

export async function takes({ root, signal, onJob }, asked) {
  const { moves } = await call("list_styles");
  const search = h("input.grow", { type: "search", placeholder: "Search takes", "aria-label": "Search takes", maxlength: 200, oninput: () => find() });
  const starred = button("★ Favourites", () => ((starred.ariaPressed = starred.ariaPressed !== "true"), find()), { "aria-pressed": "false" });
  const direction = h("input.grow", { placeholder: "Describe a new sound: a heavy steel door slams", "aria-label": "A new sound", required: true });
  const amount = h("select", { "aria-label": "Amount" }, ["subtle", "normal", "a_lot"].map((value) => h("option", { value, selected: value === "normal" }, value.replace("_", " "))));
  const more = button("Show more", () => find(table.rows)), none = h(""), detail = h(".fills"), questions = h("");
  let current, wanted, finds = 0;

  const star = (take) => button(take.favorite ? "★" : "☆", () => mark(take), { class: "star", tabindex: -1, "aria-label": `Favourite ${take.name}`, "aria-pressed": String(take.favorite) });
  const table = new Table("Takes", [
    ["", (take) => Object.assign(playButton(`Play ${take.name}`, sound(take)), { tabIndex: -1 })],
    ["Name", (take) => take.name, ".wide"],
    ["Kind", (take) => [take.kind, take.pitch].filter(Boolean).join(" "), ".short"],
    ["Length", (take) => measure(take.duration_s, "s"), ".mono.right"],
    ["By", (take) => take.author, ".short"],
    ["Made", (take) => when(take.created), ".mono"],
    ["", star],
  ], { id: (take) => take.take_id, onChoose: (take) => take.take_id !== wanted && open(take.take_id), onOpen: (take) => audition(sound(take)) });

  async function find(before = []) {
    const turn = ++finds, favorite = starred.ariaPressed === "true" || null;
    const found = await call("list_takes", { scope: "all", search: search.value, favorite, limit: PAGE, offset: before.length });
    await released();
    if (turn !== finds) return;
    table.show([...before, ...found.takes]);
    more.hidden = table.rows.length >= found.total;
    table.element.hidden = !found.total;
    fill(none, !found.total && (search.value || favorite
      ? empty("No take matches", "Try fewer words. `-word` leaves matches out.")
      : empty("No takes yet", 'Describe a sound below, or run `hitpoint generate "an anvil"`.')));
    none.className = found.total ? "" : "fills";
  }

  async function ask() {
    const waiting = (await call("list_proposals")).proposals.filter(({ word, pick }) => word && !pick);
    const pick = ({ proposal_id }, { key }) => call("pick_variation", { proposal_id, pick: key }).then(ask);
    await released();
    fill(questions, waiting.length > 0 && section("Proposals, at matched loudness", waiting.map((one) => proposalCard(one, pick))));
  }

  async function mark(take) {
    take.favorite = (await call("mark_take", { take_id: take.take_id, favorite: !take.favorite })).favorite;
    await released();
    table.show(table.rows.map((row) => (row.take_id === take.take_id ? { ...row, favorite: take.favorite } : row)));
    if (current?.take_id === take.take_id) describe({ ...current, favorite: take.favorite });
  }

  async function make(tool, given) {
    say("Making the sound…");
    const { result } = await finish(tool, given), take = result.take ?? result.variations[0];
    if (signal.aborted) return;
    await find();
    await open(take.take_id);
    say([result.summary, ...(result.warnings ?? []).map((warning) => warning.text)].filter(Boolean).join(" "));
    await audition(sound(take));
  }

  async function open(take_id) {
    wanted = take_id;
    const [take] = await Promise.all([call("get_take", { take_id, metrics: true }), call("open_take", { take_id })]);
    await released();
    if (wanted !== take_id || signal.aborted) return;
    history.replaceState(null, "", route("takes", take.take_id));
    table.choose(table.rows.find((row) => row.take_id === take_id));
    describe(take);
  }

  function describe(take) {
    current = take;
    const { take_id, lineage } = take, link = (label, id) => button(`${label} ${id.slice(-6)}`, () => open(id), { title: id });
    const adjust = (word) => make("adjust_take", { take_id, moves: [word], amount: amount.value });
    const picture = address("takes", take_id, "picture");
    fill(detail,
      h("section", h(".row", Object.assign(playButton("Play the take", sound(take)), { className: "play large" }),
        h(".grow", h("h1", take.name), h("span.dim", h("span.mono", take_id), ` · ${take.source} · ${take.direction ?? take.style ?? take.family}`)),
        h("small", 'Agents know it as "open"'), Object.assign(star(take), { tabIndex: 0 }))),
      h("section.measures", h("img.plot", { src: picture, width: 1100, height: 750, alt: "Waveform, spectrogram and layers" }), soundCard(take.metrics)),
      h("section", h(".row.wrap", h("h2", `Version ${lineage.version}`),
        lineage.parent && lineage.root !== lineage.parent && link("Original", lineage.root), lineage.parent && link("Parent", lineage.parent),
        h("span.dim", lineage.parent ? `made ${lineage.adjustment?.moves?.join(", ").replaceAll("_", " ") || "with exact values"}` : "An original."),
        lineage.children.map((id) => link("Child", id)), h("span.dim", `Layers: ${sounding(take)}`))),
      section(["Make it", amount], h(".words", Object.entries(moves).map(([word, title]) =>
        button(word.replaceAll("_", " "), () => adjust(word), { title })))));
  }

  const generate = form(() => make("generate_impact", { direction: direction.value }), direction, h("button", "Generate"));
  fill(root, h(".work", h(".bar", search, starred), table.element, none, more, h(".bar.last", generate)), h("aside.inspector", questions, detail));
  fill(detail, empty("No take is open", 'Choose one to see it. Agents then know it as "open".'));
  onJob((job) => job.state !== "running" && Promise.all([ask(), table.rows.length <= PAGE && find()]));
  await Promise.all([ask(), find()]);
  if (asked) await open(asked);
  return {
    play: () => current && audition(sound(current)), step: (by) => table.step(by),
    keys: { "/": () => search.focus(), f: () => current && mark(current) },
    help: { Space: "play", "↑ ↓": "take", F: "favourite", "/": "search" },
  };
}
