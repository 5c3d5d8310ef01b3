"""Prints the rows that `benchmarks.cost` measured: a list of jobs for each system."""

from statistics import mean, median

from benchmarks.peers import PEERS
from reviewbot.cli.terminal import console, table

KINDS = ("writes", "reads", "input", "output")
ROLES = ("lead", "router", "specialists", "coordinator", "other")


def cost(rows):
    return mean(sum(row[kind] for kind in KINDS) for row in rows)


def first_reviews(rows):
    return [row for row in rows if row["first"]]


def report(systems):
    print_costs(systems)
    for name, rows in systems.items():
        if name != "reference":
            print_checks(name, rows, systems["reference"])
    if ours := systems.get("reviewbot"):
        print_roles(ours)
        print_shares(ours, {name: rows for name, rows in systems.items() if name in PEERS})
        print(f"reviewbot made {sum(row['warm_ups'] for row in ours)} warming calls.")
        error = max(row["ledger_error"] for row in ours)
        print(f"The ledger differs from the bill by at most ${error:.8f} a job.")


def print_costs(systems):
    grid = table(
        "System",
        "Jobs",
        ">Count",
        ">Cost",
        *(f">{kind.capitalize()}" for kind in KINDS),
        ">Calls",
        ">Hits",
        ">Median s",
    )
    for name, rows in systems.items():
        groups = {
            "all": rows,
            "first review": first_reviews(rows),
            "re-review": [row for row in rows if not row["first"]],
        }
        groups |= {tier: [row for row in rows if row["tier"] == tier] for tier in ("trivial", "lite", "full")}
        for label, group in groups.items():
            if group:
                firsts = sum(row.get("first_calls", 0) for row in group)
                grid.add_row(
                    name if label == "all" else "",
                    label,
                    str(len(group)),
                    f"${cost(group):.4f}",
                    *(f"{mean(row[kind] for row in group):.4f}" for kind in KINDS),
                    f"{mean(row['calls'] for row in group):.1f}",
                    f"{sum(row['hits'] for row in group)}/{firsts}" if firsts else "",
                    f"{median(row['seconds'] for row in group):.2f}",
                )
    console().print(grid)


def print_checks(name, rows, reference):
    refused, lost, whole = (
        sum(row[key] for row in rows) for key in ("refused", "lost_findings", "not_incremental")
    )
    print(
        f"{name}: {cost(rows) / cost(reference):.3f} of the reference's cost, {refused} requests refused, "
        f"{lost} findings not posted, {sum(not row['calls'] for row in rows)} jobs with no call."
    )
    if whole:
        print(f"{name}: {whole} commands that were to read only the last push did not ask for it.")


def print_roles(rows):
    grid = table("reviewbot's role", ">Cost a job", ">First review", ">Share of cost", ">Ran in")
    for role in ROLES:
        if ran := sum(role in row["roles"] for row in rows):
            spent, at_first = (
                mean(row["roles"].get(role, 0) for row in group) for group in (rows, first_reviews(rows))
            )
            grid.add_row(
                role,
                f"${spent:.4f}",
                f"${at_first:.4f}",
                f"{spent / cost(rows):.0%}",
                f"{ran / len(rows):.0%} of jobs",
            )
    console().print(grid)


def print_shares(ours, peers):
    if not peers:
        print("No peer was measured.")
        return
    name = min(peers, key=lambda name: cost(peers[name]))
    share = cost(ours) / cost(peers[name])
    at_first = cost(first_reviews(ours)) / cost(first_reviews(peers[name]))
    print(
        f"Of the peers above, {name} is the cheapest. reviewbot costs {share:.3f} of it for a job, "
        f"and {at_first:.3f} for a first review."
    )
