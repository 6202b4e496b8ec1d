"""How records have been used."""

from quire.cli import output
from quire.display import local_time
from quire_protocol.methods.usefulness import Health, Judgment, RecordUse
from quire_protocol.text import count, short_id


def feedback(judgment: Judgment) -> None:
    for block, outcome in judgment.evidence.items():
        output.row(block, outcome)


def health(report: Health) -> None:
    kinds = output.tally(**report.by_kind)
    outcomes = ", ".join(f"{count:,} {name}" for name, count in report.feedback.items())
    output.facts(
        {
            "records": f"{report.records:,}{kinds and f' ({kinds})'}",
            "recalls": f"{report.total_accesses:,}",
            "feedback": outcomes,
        }
    )
    unused_for = count(report.stale_threshold_days, "day")
    sections = {
        "Most used": report.most_accessed,
        f"Never used ({report.never_accessed_count:,})": report.never_accessed,
        f"Unused for {unused_for} ({report.stale_entries_count:,})": report.stale_entries,
        "Most corrected": report.most_corrected,
    }
    for heading, uses in sections.items():
        if uses:
            output.say("\n", (heading, "bold"))
        for use in uses:
            output.prose((f"  {short_id(use.id)}  ", "cyan"), use.title, (_figures(use), "dim"))


def _figures(use: RecordUse) -> str:
    recalls = count(use.access_count, "recall") if use.access_count else None
    last = use.last_accessed and f"last {local_time(use.last_accessed)[:10]}"
    feedback = {"cited": use.cited, "ignored": use.ignored, "corrected": use.corrected}
    told = (f"{number:,} {name}" for name, number in feedback.items() if number)
    return f"  {output.dotted(use.kind, recalls, last, *told)}"
