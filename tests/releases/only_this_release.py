"""Copied beside a release's code as `sitecustomize.py`, so that it runs first in every process of that release.

An editable install would supply any module that the release lacks. This refuses them, and logs what was loaded.
"""

import sys
from importlib.machinery import PathFinder
from pathlib import Path

FOLDER = Path(__file__).parent


class OnlyThisRelease:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name.partition(".")[0] != "hitpoint":
            return None
        spec = PathFinder.find_spec(name, path)
        places = spec and ([spec.origin] if spec.origin else list(spec.submodule_search_locations))
        if not places or not all(Path(place).is_relative_to(FOLDER) for place in places):
            raise ModuleNotFoundError(f"{name} is not in the release.", name=name)
        with (FOLDER / "loaded.txt").open("a") as log:
            print(name, file=log)
        return spec


sys.meta_path.insert(0, OnlyThisRelease)
