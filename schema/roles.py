"""What a sheet's key means to plans, undo and conform. A role stands in the field's outermost `Annotated`.

A cue key with no role is taken to change how its cue sounds, is undone whole, and passes through a conform untouched.
"""

from enum import Enum

from pydantic import BaseModel


class Role(Enum):
    POSITION = "says where the cue is; a cue has one, and a conform rewrites it"
    LENGTH = "says where the track ends; a timeline has one, and a conform rewrites it"
    CLOCK = "gives positions their meaning, so it is not undone under a cue that was placed by it"
    SOURCE = "says which sound the cue plays; setting one clears the others"
    FILE = "is a source that names one of the user's files"
    PATH = "is a path, which counts from the sheet's folder"
    MAKING = "applies only to a sound that the cue describes, as all of `SoundFields` do"
    SHARED = "passes to the cues that are `same_as` this one"
    UNHEARD = "leaves the sound as it is, so changing it spoils no plan that was made by listening"
    FOLLOWED = "is read by a conform, so changing it spoils a conform's plan"
    TABLE = "holds keys that are changed and undone one by one"

    def keys(self, *models: type[BaseModel]) -> tuple[str, ...]:
        """The models' keys that have this role, in their order."""
        return tuple(key for model in models for key, field in model.model_fields.items() if self in field.metadata)
