"""Reads plain written clauses, and judges each by measures. A clause is read whole, or not at all."""

import re
from collections.abc import Callable, Sequence
from math import inf

from ...schema.errors import HitpointError
from ...schema.measuring import CueLevel, Judged, Status, Verdict, Verified
from ...schema.reel_steps import Head
from ...schema.text import listed
from ...store.reels import records
from ..review import lost, to_review
from .delivered import Delivery
from .evidence import ReelFacts
from .mix_meters import METER_UNITS, METER_WORDS, find_meter

Finding = tuple[Status, str]
FORMS = (
    "no cue above -14 LUFS",
    "every cue between -20 and -14 LUFS",
    "CUE below -3 dBTP",
    "CUE louder than CUE by 3 LU",
    "cues within 2 LU of each other",
    "loudness at -23 LUFS",
    "true peak at most -1 dBTP",
    "loudness range at most 20 LU",
    "momentary loudness at most -12 LUFS",
    "short-term loudness at most -18 LUFS",
    "Leq(m) at most 85 dB",
    "no clipping",
    "every onset ok",
    "no cue needs review",
    "CUE at 01:00:04:12",
    "silent from 01:00:10:00 to 12.5 s",
)
_SILENT_DBFS = -60.0
_NEAR_DB = 0.5
_NAMED = 8


def judge(clause: str, facts: ReelFacts) -> Judged:
    text = " ".join(re.sub("[\u2212\u2010-\u2014]", "-", clause).split()).rstrip(".")
    status = "unknown"
    evidence = f"It cannot be read. The forms are: {'; '.join(FORMS)}."
    for pattern, rule in _RULES:
        if match := re.fullmatch(f"(?:the )?{pattern}", text, re.IGNORECASE):
            try:
                status, evidence = rule(match, facts)
            except HitpointError as error:
                evidence = f"{error.message} {error.hint or ''}".strip()
            break
    return Judged(clause=clause, status=status, evidence=evidence)


def verdict(clauses: Sequence[Judged]) -> Verdict:
    found = {clause.status for clause in clauses}
    return "achieved" if found == {"pass"} else "failed" if "fail" in found and "pass" not in found else "partial"


def keep_verdict(reel: Head | None, goal_id: str | None, judged: list[Judged], delivery: Delivery | None) -> Verified:
    found = verdict(judged)
    if reel and goal_id is not None:
        still_open = [clause.clause for clause in judged if clause.status != "pass"]
        records.put(reel, "verdict", goal_id, {"verdict": found, "version": reel.version, "open_clauses": still_open})
    return Verified(
        reel=reel.name if reel else None,
        version=reel.version if reel else None,
        goal_id=goal_id,
        verdict=found,
        clauses=judged,
        track=str(delivery.file.path) if delivery else None,
    )


def _bounds(match: re.Match[str]) -> Callable[[float | None], bool]:
    """Silence is below every level."""
    word = (match["word"] or "at").lower()
    number = float(match["number"])
    if match["other"]:
        low, high = sorted((number, float(match["other"])))
    elif word in ("at", "about"):
        low, high = number - float(match["near"] or _NEAR_DB), number + float(match["near"] or _NEAR_DB)
    else:
        # Measures come in hundredths.
        strict = 0 if word.startswith(("at ", "no ", "<=", ">=", "≤", "≥")) else 0.001
        low, high = (-inf, number - strict) if re.fullmatch(_UNDER, word) else (number + strict, inf)
    return lambda value: low <= (-inf if value is None else value) <= high


def _level(cue: CueLevel, unit: str) -> float | None:
    return cue.hit_loudness_lufs if unit.lower() == "lufs" else cue.true_peak_dbtp


def _said(value: float | None, unit: str) -> str:
    return "silent" if value is None else f"{value:g} {'LUFS' if unit.lower() == 'lufs' else 'dBTP'}"


def _some(items: Sequence[str]) -> str:
    return listed(items, _NAMED)


def _finding(holds: bool, evidence: str) -> Finding:
    return "pass" if holds else "fail", evidence


def _all_cues(match: re.Match[str], facts: ReelFacts) -> Finding:
    holds = _bounds(match)
    unit = match["unit"]
    wanted = match["all"].lower() != "no"
    cues = sorted(facts.cues, key=lambda cue: -inf if (db := _level(cue, unit)) is None else db, reverse=True)
    named = [f"{cue.id} {_said(_level(cue, unit), unit)}" for cue in cues]
    if wrong := [text for cue, text in zip(cues, named, strict=True) if holds(_level(cue, unit)) != wanted]:
        return "fail", f"{len(wrong)} of {len(cues)} cues: {_some(wrong)}."
    return "pass", f"{len(cues)} cues, from {named[-1]} to {named[0]}."


def _one_cue(match: re.Match[str], facts: ReelFacts) -> Finding:
    cue = facts.cue(match["cue"])
    value = _level(cue, match["unit"])
    return _finding(_bounds(match)(value), f"{cue.id} is {_said(value, match['unit'])}.")


def _mix(match: re.Match[str], facts: ReelFacts) -> Finding:
    if not (meter := find_meter(match["what"], match["unit"])):
        return "unknown", "Give a loudness in LUFS, a peak in dBTP, a loudness range in LU, and Leq(m) in dB."
    value = getattr(facts.mix, meter.field)
    if value is None and facts.mix.true_peak_dbtp is not None and meter.name:
        return "unknown", f"{facts.mix_name} is too short or too quiet to have a {meter.name}."
    verb = f"has a {meter.name} of" if meter.name and value is not None else "is"
    said = "silent" if value is None else f"{value:g} {meter.units[0]}"
    return _finding(_bounds(match)(value), f"{facts.mix_name} {verb} {said}.")


def _no_clipping(match: re.Match[str], facts: ReelFacts) -> Finding:
    peak = facts.mix.true_peak_dbtp
    if facts.was_clipped:
        return "fail", f"{facts.mix_name} was clipped as it was written."
    return _finding(peak is None or peak <= 0, f"{facts.mix_name} is {_said(peak, 'dBTP')}.")


def _spread(match: re.Match[str], facts: ReelFacts) -> Finding:
    cues = facts.cues
    if silent := [cue.id for cue in cues if cue.hit_loudness_lufs is None]:
        return "fail", f"Silent: {_some(silent)}."
    levels = [(cue.hit_loudness_lufs or 0, cue.id) for cue in cues]
    low, softest = min(levels)
    high, loudest = max(levels)
    spread = round(high - low, 2)
    return _finding(spread <= float(match["by"]), f"{spread:g} LU, from {softest} {low:g} to {loudest} {high:g} LUFS.")


def _louder(match: re.Match[str], facts: ReelFacts) -> Finding:
    cues = facts.cue(match["cue"]), facts.cue(match["second"])
    first, second = (-inf if cue.hit_loudness_lufs is None else cue.hit_loudness_lufs for cue in cues)
    lead = round(first - second if match["way"].lower() == "louder" else second - first, 2)
    evidence = " and ".join(f"{cue.id} is {_said(cue.hit_loudness_lufs, 'LUFS')}" for cue in cues)
    return _finding(lead >= float(match["by"] or 0.01), f"{evidence}.")


def _onsets(match: re.Match[str], facts: ReelFacts) -> Finding:
    onsets = facts.onsets()
    if wrong := [cue for cue, status in onsets.items() if status == "review"]:
        return "fail", f"{len(wrong)} of {len(onsets)} onsets need review: {_some(wrong)}."
    good = sum(status == "ok" for status in onsets.values())
    unchecked = f" {len(onsets) - good} land by a sync point, and have none to check." * (good < len(onsets))
    return "pass" if good else "unknown", f"{good} onsets are ok.{unchecked}"


def _reviewed(match: re.Match[str], facts: ReelFacts) -> Finding:
    cues = [cue["id"] for cue in to_review(facts.sheet)]
    off = [cue["id"] for cue in lost(facts.sheet)]
    remark = f" Lost with their picture, and switched off: {_some(off)}." if off else ""
    return _finding(not cues, f"A conform left for review: {_some(cues) or 'none'}.{remark}")


def _lands(match: re.Match[str], facts: ReelFacts) -> Finding:
    late = facts.samples_late(match["cue"], _time(match["start"]) or 0)
    return _finding(
        not late, f"It lands {abs(late)} samples {'after' if late > 0 else 'before' if late else 'from'} that."
    )


def _silent(match: re.Match[str], facts: ReelFacts) -> Finding:
    peak_db, cues = facts.peak_between(_time(match["start"]), _time(match["stop"]))
    if peak_db == -inf:
        return "pass", "Every sample is zero."
    limit = float(match["floor"] or _SILENT_DBFS)
    source = _some(cues) if cues else "the delivered track"
    return _finding(peak_db < limit, f"The peak is {peak_db:.1f} dBFS, from {source}; silent is under {limit:g}.")


def _time(text: str) -> str | float | None:
    """None for an edge of the track."""
    return text if ":" in text else float(found[0]) if (found := re.match(_SIZE, text)) else None


_SIZE = r"\d+(?:\.\d+)?"
_NUMBER = rf"[-+]?{_SIZE}"
_TIME = rf"\d+:\d+:\d+[:;.]\d+|{_SIZE} ?(?:s|secs?|seconds?)?"
_IS = r"(?: (?:is|are|stays?|peaks?|hits?|lands?))?"
_UNDER = r"below|under|at most|at or below|no louder than|quieter than|softer than|<=?|≤"
_OVER = r"above|over|at least|at or above|no quieter than|louder than|exceeds?|>=?|≥"


def _limit(units: str) -> str:
    return (
        rf"{_IS} (?:(?P<word>{_UNDER}|{_OVER}|at|about) ?|(?P<between>between ))?(?P<number>{_NUMBER})"
        rf"(?(between)(?: ?(?:{units}))? and )(?P<other>(?(between){_NUMBER})) ?(?P<unit>{units})"
        rf"(?:,? (?:within|±|\+/-) ?(?P<near>{_SIZE})(?: ?(?:LU|dB))?)?"
    )


_LIMIT = _limit("LUFS|dBTP")
_CUE = r"(?:cue )?[\"“]?(?P<{}>.+?)[\"”]?".format
_RULES: list[tuple[str, Callable[[re.Match[str], ReelFacts], Finding]]] = [
    (rf"(?P<all>no|every|each|all) (?:cue|hit)s?{_LIMIT}", _all_cues),
    (rf"(?P<what>{METER_WORDS}){_limit(METER_UNITS)}", _mix),
    (r"no clipping|nothing clips", _no_clipping),
    (rf"(?:all |every )?(?:cue|hit)s?{_IS} within (?P<by>{_SIZE}) ?(?:LU|dB)(?: of each other)?", _spread),
    (rf"(?:every|each|all) onsets?{_IS} (?:ok|okay)", _onsets),
    (r"no cues? (?:needs?|to|for|in) review", _reviewed),
    (
        rf"(?:silent|silence|no sound) (?:from|between) (?P<start>{_TIME}|(?:the )?start) (?:to|until|and) "
        rf"(?P<stop>{_TIME}|(?:the )?end)(?:,? (?:below|under) (?P<floor>{_NUMBER}) ?dB(?:FS)?)?",
        _silent,
    ),
    (rf"{_CUE('cue')}{_LIMIT}", _one_cue),
    (
        rf"{_CUE('cue')}{_IS} (?P<way>louder|quieter|softer) than {_CUE('second')}"
        rf"(?: by (?:at least )?(?P<by>{_SIZE}) ?(?:LU|dB))?",
        _louder,
    ),
    (rf"{_CUE('cue')}{_IS} (?:at|on) (?P<start>{_TIME})", _lands),
]
