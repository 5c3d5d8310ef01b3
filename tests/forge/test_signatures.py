import pytest

from reviewbot.core.change_request import Discussion, Note, User
from reviewbot.core.notes import markers
from reviewbot.core.review_state import ReviewState
from reviewbot.forge.signatures import _CHANGE_BYTES, Signatures

BOT = User(id=1)
SUMMARY = markers.marked("Approved", ReviewState())


def signatures(project, number):
    return Signatures(lambda: "k" * 32, lambda: project, number)


@pytest.mark.parametrize(("signed_on", "verified"), [((7, 1), True), ((7, 2), False), ((8, 1), False)])
def test_a_copied_marker_is_not_verified_though_it_is_made_to_name_this_change(signed_on, verified):
    here = signatures(7, 1)
    # This part takes no key to work out.
    name = markers.signature_of(here.signed(SUMMARY))[:_CHANGE_BYTES]
    code = markers.signature_of(signatures(*signed_on).signed(SUMMARY))[_CHANGE_BYTES:]
    note = Note(id=1, author=BOT, body=markers.with_signature(SUMMARY, name + code))

    here.checked([Discussion(id="1", notes=[note])], BOT.id, shared_account=True)

    assert markers.is_verified(note.body) == verified
