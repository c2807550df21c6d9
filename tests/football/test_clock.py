import pytest
from hypothesis import given
from hypothesis import strategies as st

from backline.football.clock import match_clock, parse_clock
from backline.football.errors import InputError, NotFoundError
from backline.football.names import resolve_team


@given(st.integers(1, 4), st.integers(0, 3600))
def test_a_printed_time_reads_back(period, seconds):
    assert parse_clock(match_clock(period, seconds)) == (period, seconds)


@pytest.mark.parametrize("text", ["", "63:75", "-1:00", "half time", "30+2"])
def test_other_times_are_refused(text):
    with pytest.raises(InputError, match="63:20"):
        parse_clock(text)


def test_team_names_match_whatever_the_case_or_accents():
    teams = ["Atlético Verde", "Brøndby", "Verde", "Reds"]
    assert resolve_team(" ATLETICO  verde", teams) == {"Atlético Verde"}
    assert resolve_team("brondby", teams) == {"Brøndby"}
    assert resolve_team("verde", teams) == {"Verde"}
    with pytest.raises(NotFoundError, match="several"):
        resolve_team("erd", teams)
    with pytest.raises(NotFoundError, match="one of: Reds"):
        resolve_team("Redz", teams)
