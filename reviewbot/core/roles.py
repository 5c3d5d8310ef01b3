"""The roles that code treats specially. `reviewers.py` lists every built-in reviewer."""

COORDINATOR = "coordinator"
# The coordinator's work on warnings, on the small model. It can let findings stand, and nothing else.
FIRST_CHECK = "first_check"
ROUTER = "risk_router"
RESPONDER = "responder"
DESCRIBER = "describer"
GENERALIST = "generalist"
SECURITY = "security"
SECOND_PASS = "second_pass"
STANDARDS = "standards"
# These report no findings.
NOT_REVIEWERS = (ROUTER, FIRST_CHECK, COORDINATOR)
# The reviewer of a finding that code made, with no model.
BY_CODE = "reviewbot"
