"""The steps that measure, level and write out part of a reel."""

from ..reels import options
from ..reels.measure import levels, preview, surveys
from .kinds import step

survey_passage = step(surveys.MEASURING)(surveys.survey_passage)
survey_delivery = step(surveys.MEASURING)(surveys.survey_delivery)
survey_reference = step("Measuring the reference")(surveys.survey_reference)
report_measures = step("Comparing")(surveys.report_measures)
set_gains = step("Setting gains")(levels.set_gains)
write_preview = step(preview.WRITING)(preview.write_preview)
write_options = step("Writing the options")(options.write_options)
