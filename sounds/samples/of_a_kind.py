"""Which samples can be a sound of a kind other than a hit, by the `kinds` of `configs/sample_words.toml`."""

from ... import configs
from ...schema.samples import Candidate
from . import search
from .words import spellings


def fitting(kind: str) -> list[list[Candidate]]:
    """The samples that are of the kind, and then those from which one can be made."""
    about = configs.load("sample_words")["kinds"][kind]
    named = set().union(*(_matching(term) for term in about.get("named", "").split()))
    among = about.get("among", "").split()
    usable = search.candidates(with_other=True)
    own = [
        one for one in usable if one.category == about.get("category") or (one.key in named and one.category in among)
    ]
    return [own, [one for one in usable if one.category in about.get("else", "").split()]]


def how_to_add(kind: str) -> str:
    about = configs.load("sample_words")["kinds"][kind]
    mark = f"the category `{about['category']}`" if "category" in about else f"`{about['named'].split()[0]}` as a tag"
    return f"The user adds some with `hitpoint samples add FOLDER`, or gives one {mark}. `source: synth` needs none."


def _matching(term: str) -> set[int]:
    """A phrase matches a sample that has all of its words, or has them run together."""
    words = term.split("-")
    return set.intersection(*(search.matching(spellings(word)) for word in words)) | search.matching(["".join(words)])
