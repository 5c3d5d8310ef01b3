"""Approvals and requests for changes. A user's latest one stands until it is dismissed."""

from collections.abc import Callable

from reviewbot.core.change_request import Approval
from reviewbot.core.errors import SetupError
from reviewbot.forge.github.api_models import Review, user_of
from reviewbot.forge.github.reviews import Reviews, signed
from reviewbot.forge.github.transport import Api
from reviewbot.forge.http import accepted

_APPROVED = "APPROVED"
_OBJECTED = "CHANGES_REQUESTED"
_APPROVAL = "Approved. reviewbot's summary comment says what was read."
_OBJECTION = "Changes are needed. reviewbot's summary comment lists them."
_APPROVAL_WITHDRAWN = "reviewbot withdraws its approval, which no longer holds."
_OBJECTION_WITHDRAWN = "reviewbot no longer asks for changes."
_IN_PLACE_OF_APPROVAL = (
    f"{_APPROVAL_WITHDRAWN} GitHub does not let it dismiss a review here, "
    "so this request for changes takes the approval's place."
)
CANNOT_DISMISS = (
    "GitHub does not let the bot dismiss its request for changes, which the verdict does not call for. "
    "It stands until the bot approves, or someone who may dismiss reviews on this branch does so."
)


class Votes:
    """The account may be a person's, whose own request for changes is left standing.

    Any approval of the account's is taken back, since a writer can edit the marker out of one.
    """

    def __init__(self, api: Api, reviews: Reviews, head: Callable[[], str]) -> None:
        self._api = api
        self._reviews = reviews
        self._head = head
        # Whether a request for changes stands only because it cannot be dismissed. None before any act.
        self.objection_is_stuck: bool | None = None

    def approvals(self) -> list[Approval]:
        """One that was given to another commit has no time, so that it clears nothing of this one."""
        standing = [each for each in _latest_votes(self._reviews.votes()) if each.state == _APPROVED]
        head = self._head() if standing else None
        return [
            Approval(
                user=user_of(each.user), approved_at=each.submitted_at if each.commit_id == head else None
            )
            for each in standing
        ]

    def approve(self, head: str) -> bool:
        # GitHub would count an approval of an older commit.
        if self._head() != head:
            return False
        reviews = self._reviews.votes()
        own = self._standing(reviews)
        stands = own and own.state == _APPROVED and own.commit_id == head
        if not (stands or self._cast("APPROVE", _APPROVAL, head, reviews)):
            # An approval of an earlier head would go on counting for this one.
            self.unapprove()
            return False
        self.objection_is_stuck = False
        return True

    def unapprove(self) -> None:
        self._api.transport.retrying(self._unapprove)

    def request_changes(self, *, may_cast: bool) -> bool:
        """Whether one now stands."""
        reviews = self._reviews.votes()
        own = self._standing(reviews)
        self.objection_is_stuck = False
        if own and own.state == _OBJECTED:
            if may_cast and self._reviews.is_own(own):
                self._reword(own, _OBJECTION)
            return True
        return may_cast and self._cast("REQUEST_CHANGES", _OBJECTION, self._head(), reviews)

    def withdraw_objection(self) -> None:
        reviews = self._reviews.votes()
        own = self._standing(reviews)
        self.objection_is_stuck = False
        if not (own and own.state == _OBJECTED and self._reviews.is_own(own)):
            return
        # The approvals go first, so that none can count again once the request is gone.
        if not (self._dismiss_approvals(reviews) and self._dismiss(own, _OBJECTION_WITHDRAWN)):
            self.objection_is_stuck = True
            self._reword(own, CANNOT_DISMISS)

    def _unapprove(self) -> None:
        reviews = self._reviews.votes()
        own = self._standing(reviews)
        if not (own and own.state == _APPROVED) or self._dismiss_approvals(reviews):
            return
        if not self._cast("REQUEST_CHANGES", _IN_PLACE_OF_APPROVAL, self._head(), reviews):
            raise SetupError(
                "The bot's approval no longer holds, and GitHub lets it neither dismiss nor replace it. "
                "Dismiss it by hand. Then give the bot write access to pull requests, "
                "and submit or delete any pending review of its account."
            )
        self.objection_is_stuck = True

    def _standing(self, reviews: list[Review]) -> Review | None:
        return next(filter(self._reviews.is_by_account, _latest_votes(reviews)), None)

    def _cast(self, event: str, text: str, head: str, reviews: list[Review]) -> bool:
        """A pending review blocks the next one."""
        self._reviews.discard_leftovers(reviews)
        return accepted(lambda: self._reviews.create(text, event=event, commit_id=head))

    def _dismiss_approvals(self, reviews: list[Review]) -> bool:
        own = (each for each in reviews if each.state == _APPROVED and self._reviews.is_by_account(each))
        return all(self._dismiss(review, _APPROVAL_WITHDRAWN) for review in own)

    def _dismiss(self, review: Review, message: str) -> bool:
        route = self._reviews.route(review)
        # GitHub also refuses if another was quicker.
        dismissed = accepted(lambda: self._api.put(f"{route}/dismissals", message=message))
        return dismissed or self._api.get(route)["state"] == "DISMISSED"

    def _reword(self, review: Review, text: str) -> None:
        if review.body != signed(text):
            accepted(lambda: self._api.put(self._reviews.route(review), body=signed(text)))


def _latest_votes(reviews: list[Review]) -> list[Review]:
    """Each user's. A review that only comments changes no vote."""
    votes = [
        each for each in reviews if each.state in (_APPROVED, _OBJECTED, "DISMISSED") and each.submitted_at
    ]
    # The list is in the order in which they were started.
    votes.sort(key=lambda each: (each.submitted_at, each.id))
    return list({user_of(each.user).id: each for each in votes}.values())
