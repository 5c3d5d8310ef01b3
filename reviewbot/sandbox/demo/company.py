"""The made-up company behind the sample data: its projects, its changes and what reviews say of them."""

# Each with its share of the merge requests.
PROJECTS = {
    "shop/storefront": 6,
    "shop/checkout": 4,
    "payments/ledger": 3,
    "payments/gateway": 3,
    "platform/identity": 2,
    "platform/deploy": 2,
    "data/warehouse": 1,
}
PEOPLE = ("amara", "jonas", "mei", "rafael", "tove")
TOPICS = ("refunds", "invoices", "sessions", "orders", "webhooks", "exports", "coupons", "shipments")
TITLES = (
    "Paginate the list of {}",
    "Retry failed {} with backoff",
    "Add an audit trail for {}",
    "Cache {} by account",
    "Fix time zones in {}",
    "Move {} to the new queue",
    "Validate {} before saving",
)
# By reviewer: severity, title and explanation.
_GENERAL = (
    ("warning", "The last page is skipped", "The loop ends before it reads a page that is not full."),
    ("warning", "A retry repeats the write", "After a time-out the request is sent again with a new key."),
    ("warning", "The error is swallowed", "The caller is told of success though nothing was saved."),
    ("suggestion", "No test covers the empty case", "An empty list takes a branch that no test reaches."),
    ("suggestion", "This repeats an existing function", "The module already rounds amounts this way."),
)
FINDINGS = {
    "generalist": _GENERAL,
    "code_quality": (
        *_GENERAL,
        ("critical", "Two requests can spend one balance", "The balance is read and written with no lock."),
    ),
    "security": (
        (
            "critical",
            "Any account can read this record",
            "It is fetched by id, and its owner is not checked.",
        ),
        ("warning", "The token is written to the log", "The whole request is logged, with its headers."),
        ("suggestion", "Compare signatures in constant time", "Equality stops at the first wrong byte."),
    ),
    "performance": (
        ("warning", "One query for each row", "The loop loads each customer apart from the others."),
        ("suggestion", "The whole export is held in memory", "Rows could be written as they are read."),
    ),
    "documentation": (("suggestion", "The guide names the old option", "This change renames it."),),
    "release": (("suggestion", "The changelog omits this change", "It alters a public default."),),
}
SERIOUS_DROPS = (
    "the coordinator refuted it: the only caller checks this first.",
    "the coordinator refuted it: the surrounding transaction covers this case.",
    "another reviewer reported the same",
)
MINOR_DROPS = ("its quote is not in the code", "a suggestion on code that was already reviewed")
