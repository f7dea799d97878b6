from argparse import _AppendAction, _SubParsersAction

import pytest

from hitpoint.clients.cli import build_parser, main
from hitpoint.clients.verbs import pairs
from hitpoint.schema.errors import HitpointError

PARSER = build_parser()


def options(parser=PARSER, verbs=()):
    for action in parser._actions:
        if isinstance(action, _SubParsersAction):
            for name, inner in action.choices.items():
                yield from options(inner, (*verbs, name))
        elif action.option_strings and action.nargs != 0:
            yield verbs, action


def test_no_option_of_any_verb_drops_one_of_two_values():
    single = [(verbs, action) for verbs, action in options() if not isinstance(action, _AppendAction)]
    assert len(single) > 80
    for verbs, action in single:
        first, second, *_ = map(str, action.choices or (1, 2))
        with pytest.raises(HitpointError, match=f"`{action.option_strings[-1]}` is given twice"):
            PARSER.parse_args([*verbs, action.option_strings[0], first, action.option_strings[-1], second])


def test_the_refusal_names_both_values_and_starts_nothing(capsys, home):
    assert main(["conform", "s.yaml", "--old", "o.edl", "--new", "a.edl", "--new=b.edl"]) == 1
    assert "`--new` is given twice, as 'a.edl' and 'b.edl'" in capsys.readouterr().err
    assert not home.exists()


@pytest.mark.parametrize("line", ["samples --limit 1 list --limit 2", "samples set S --favorite --no-favorite"])
def test_two_values_are_refused_around_an_inner_verb_and_as_a_switch(line):
    with pytest.raises(HitpointError, match="given"):
        PARSER.parse_args(line.split())


def test_what_loses_nothing_is_taken():
    assert PARSER.parse_args(["render", "s.yaml", "--fps", "24", "--fps", "24"]).fps == "24"
    assert PARSER.parse_args(["samples", "--limit", "1", "list"]).limit == "1"
    repeated = PARSER.parse_args(["generate", "--finish", "reverb=0.3", "--finish", "drive=0.1"]).finish
    assert pairs(repeated) == {"reverb": "0.3", "drive": "0.1"}
    with pytest.raises(HitpointError, match="`reverb` is given twice"):
        pairs([*repeated, "reverb=0.5"])


def test_a_verb_is_the_same_when_only_it_is_wanted():
    def verbs(parser):
        return next(action.choices for action in parser._actions if isinstance(action, _SubParsersAction))

    for name, command in verbs(PARSER).items():
        assert verbs(build_parser(name))[name].format_help() == command.format_help()
    assert list(verbs(build_parser("render"))) == ["render"]
    assert build_parser("rendr").format_help() == PARSER.format_help()


def test_an_unknown_option_points_to_the_help_of_its_verb():
    with pytest.raises(HitpointError, match="unrecognized arguments: --loud") as refused:
        PARSER.parse_args(["reel", "render", "Reel 1", "--loud"])
    assert refused.value.hint == "See `hitpoint reel render --help`."
