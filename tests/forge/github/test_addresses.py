import pytest
from hypothesis import given
from hypothesis import strategies as st

from reviewbot.core.change_ref import ChangeRef
from reviewbot.core.errors import SetupError
from reviewbot.core.forge_config import ForgeConfig
from reviewbot.forge.github import addresses, note_ids

CLOUD = ForgeConfig("github", "github", "https://github.com")


@pytest.mark.parametrize(
    ("url", "rest", "graphql"),
    [
        ("https://github.com", "https://api.github.com", "https://api.github.com/graphql"),
        ("https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ("https://git.example", "https://git.example/api/v3", "https://git.example/api/graphql"),
    ],
)
def test_each_kind_of_server_has_its_api(url, rest, graphql):
    assert (addresses.api_url(url), addresses.graphql_url(url)) == (rest, graphql)


@pytest.mark.parametrize(
    "end", ["", "/", "/files", "/files#diff-1aR4", "#discussion_r7", "?w=1", "/commits/abc", ".diff", " \n"]
)
@pytest.mark.parametrize("start", ["https://github.com", " https://GitHub.com:443"])
def test_an_address_is_read_as_people_paste_it(start, end):
    found = addresses.parse_url(f"{start}/acme/shop.js/pull/12{end}", CLOUD)
    assert found == ChangeRef("github", "acme/shop.js", 12)


@pytest.mark.parametrize(
    "path",
    ["acme/shop/issues/12", "acme/shop/pull/", "acme/shop/pull/12x", "acme/../pull/1", "a/b%3Fc/pull/1"],
)
def test_another_page_is_refused_with_an_example(path):
    with pytest.raises(SetupError, match="owner/repository/pull/12"):
        addresses.parse_url(f"https://github.com/{path}", CLOUD)


@given(st.sampled_from(note_ids.Kind), st.integers(1, 2**50))
def test_a_notes_id_keeps_its_kind_and_number(kind, number):
    assert note_ids.split(note_ids.note_id(kind, number)) == (kind, number)
