"""The tools that play, measure and judge a reel, and that offer the user a choice. `tool_search` finds them."""

from . import measuring as m
from . import proposals as p
from .handover import FileField, cue_files
from .tool import FOLDER, Tool, unlisted

MEASURE_TOOLS = unlisted(
    Tool(
        "render_preview",
        m.Excerpt,
        m.Preview,
        "POST /reel/preview",
        "Preview a time range or some cues of a reel, or of a plan, as one WAV file to listen to.",
        "adds",
        check="reels.prechecks:render_preview",
        label=("reel",),
        short=True,
        writes=(FOLDER,),
    ),
    Tool(
        "render_and_measure",
        m.Measure,
        m.Measured,
        "POST /reel/measure",
        "Measure a reel, a range or some cues: loudness, true peak, bands, width, each hit's loudness, the change "
        "from a baseline, and on request a spectrogram. Measure before and after an edit.",
        "adds",
        check="reels.prechecks:render_and_measure",
        label=("reel",),
        short=True,
        writes=(),
    ),
    Tool(
        "compare_to_reference",
        m.Compare,
        m.Comparison,
        "POST /reel/compare",
        "Compare the loudness, bands and width of a reel, a range or some cues with a reference sound file or take.",
        "adds",
        files=(FileField("audio_path", "asset_id", "cue"),),
        check="reels.prechecks:compare_to_reference",
        label=("reel",),
        short=True,
        writes=(),
    ),
    Tool(
        "verify_outcome",
        m.Verify,
        m.Verified,
        "POST /reel/verify",
        'Check a reel or a delivered file against written clauses, like "loudness at -23 LUFS", "no cue above -14 '
        'LUFS", "every onset ok" or "silent from 01:00:10:00 to 01:00:12:00". The verdict is achieved, partial or '
        "failed, with the evidence.",
        "adds",
        check="reels.prechecks:verify_outcome",
        label=("reel", "delivery", "job_id"),
        short=True,
        writes=(),
    ),
    Tool(
        "match_levels",
        m.MatchLevels,
        m.Matched,
        "POST /reel/match-levels",
        "Set a reel's cue gains to one hit loudness under a ceiling, as one step. A second run changes nothing.",
        "sets",
        check="reels.prechecks:match_levels",
        label=("reel",),
        short=True,
    ),
    Tool(
        "propose_variations",
        p.Propose,
        p.ProposalView,
        "POST /proposals",
        "Offer the user two to four alternatives for a cue, as files at matched loudness. The reel changes only when "
        "the user picks one.",
        "adds",
        files=cue_files("variations", "patch"),
        check="reels.prechecks:propose_variations",
        label=("reel",),
        title="Propose",
        short=True,
        writes=(),
    ),
    Tool(
        "get_variation_result",
        p.GetProposal,
        p.ProposalView,
        "GET /proposals/{proposal_id}",
        "Read a proposal, and which variation the user picked. It can wait for the pick.",
    ),
    Tool("list_proposals", p.ListProposals, p.ProposalList, "GET /proposals", "Proposals, those that wait first."),
    Tool("pick_variation", p.Pick, p.ProposalView, None, "Pick one of a proposal's options, or the original.", "sets"),
)
