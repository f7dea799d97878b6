"""A hit's layers in a few plain words."""

from ...schema.sound import Layer
from .recipe import Recipe

_WHOOSHES = {
    "air": "a rush of air",
    "roll": "a quickening drum roll",
    "bows": "rising tremolo strings",
    "reverse": "the ring played backwards",
    "charge": "a charge winding up",
    "suck": "air sucked in",
    "scrape": "a scrape",
}
_CRACKS = {
    "fracture": "a running fracture",
    "slap": "a slap",
    "shock": "a shock front",
    "spark": "a crackling spark",
    "snaps": "a cluster of snaps",
}
_DEBRIS = {
    "rubble": "rubble and grit",
    "stones": "crumbling stone",
    "shards": "ringing shards",
    "scrap": "clattering metal",
    "splinters": "splinters",
    "wet": "squelches and drips",
    "sparks": "sparks",
}
_SHAPES = {"membrane": "drum skin", "kettle": "kettledrum", "box": "hollow box", "string": "set of wires"}


def layers_of(recipe: Recipe, *, whoosh: bool) -> dict[Layer, str]:
    pieces = "a latch that catches and rattles" if recipe.latch > 0.5 else _DEBRIS[recipe.debris_kind]
    return {
        "whoosh": _lead_in(recipe) if whoosh else "none",
        "sub": _graded(f"a tone falling to {recipe.sub_hz:.0f} Hz over {recipe.sub_s:.1f} s", recipe.sub_db, -14, 4),
        "crack": _graded(
            f"{_CRACKS[recipe.crack_kind]} near {recipe.crack_hz / 1000:.1f} kHz", recipe.crack_db, -12, 0
        ),
        "body": _body(recipe),
        "debris": _graded(f"{pieces} for {recipe.debris_s:.1f} s", recipe.debris_db, -22, -8),
    }


def _lead_in(recipe: Recipe) -> str:
    if recipe.whoosh_span > 0.5:
        return _graded(_WHOOSHES[recipe.whoosh_kind], recipe.whoosh_db, -14, 0)
    stir = "a latch riding its strike plate" if recipe.latch > 0.5 else "a faint stir of air"
    return f"{stir}; say `with a whoosh` for a full one"


def _graded(text: str, level_db: float, faint_db: float, strong_db: float) -> str:
    return text + (", faint" if level_db < faint_db else ", strong" if level_db > strong_db else "")


def _body(recipe: Recipe) -> str:
    parts = [
        (recipe.ring, f"a {_SHAPES.get(recipe.shape, recipe.shape)} ringing for {recipe.ring_s:.1f} s"),
        (recipe.other, f"a struck {_SHAPES.get(recipe.other_shape, recipe.other_shape)}"),
        (recipe.chord, f"a brass and string chord ({recipe.harmony})"),
        (recipe.zap, "diving rays"),
        (recipe.groan, "a groan"),
        (recipe.warp, "a sinking throb"),
        (recipe.thud, "a thud"),
    ]
    colour = "deep" if recipe.body_hz < 130 else "full" if recipe.body_hz < 1200 else "bright"
    parts.append((1 - sum(share for share, _ in parts), f"{colour} noise for {recipe.decay_s:.1f} s"))
    return ", ".join(text for share, text in sorted(parts, reverse=True)[:3] if share >= 0.1)
