"""What became of every file on a card."""

import json
from collections import Counter

from rich.console import Console

from agent.card import Row
from agent.terminal import plain

OUTCOMES = ("analysed", "no position", "waiting", "unsent", "duplicate", "telemetry", "skipped", "unreadable")
JSON_FIELDS = ("outcome", "reason", "verdict", "upload_id")


def print_json(rows: list[Row]) -> None:
    for row in rows:
        print(json.dumps({"file": row["path"]} | {name: row.get(name) or None for name in JSON_FIELDS}))


def print_account(summary: Row, rows: list[Row]) -> None:
    out = Console(soft_wrap=True)
    for row in rows:
        if row.get("verdict") == "alert":
            out.print(plain(f"alert       {row['path']}", "bold red"))
    for row in rows:
        if row.get("verdict") == "review":
            out.print(plain(f"unsure      {row['path']}", "yellow"))
    for row in rows:
        if row["outcome"] == "unreadable":
            out.print(plain(f"unreadable  {row['path']}: {row['reason']}", "magenta"))
        elif row["reason"] and row["outcome"] not in ("skipped", "duplicate"):
            out.print(plain(f"warning     {row['path']}: {row['reason']}", "yellow"))
    counts = Counter(row["outcome"] for row in rows)
    outcomes = ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES if counts[outcome])
    out.print(plain(f"{len(rows)} {'file' if len(rows) == 1 else 'files'}: {outcomes}"))
    if summary["flights"]:
        out.print(plain(f"Flights: {', '.join(summary['flights'])}"))
    so_far = "" if summary["finished"] else " so far; the server is still analysing"
    doubts = {"unsure": summary["unsure"], "could not see well": summary["unseen"]}  # or 0 would read as all clear
    caveats = "".join(f", {what}: {count}" for what, count in doubts.items() if count)
    out.print(plain(f"Alerts: {summary['alerts']}{caveats}{so_far}"))
