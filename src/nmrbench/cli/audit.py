"""`nmrbench audit`"""

from collections import Counter

from nmrbench.cli._console import JsonOption, print_json, print_table
from nmrbench.cli._problem_sets import SetArgument, load_with_progress
from nmrbench.problems.auditing import audit_each


def command(name_or_path: SetArgument, as_json: JsonOption = False) -> None:
    """Check every spectrum against its key, and list the problems that are flagged and why."""
    problem_set = load_with_progress(name_or_path)
    faulty = [problem for problem in problem_set if problem.flags]
    findings = {problem.id: found for problem, found in zip(faulty, audit_each(faulty), strict=True)}
    counts = Counter(flag for problem in problem_set for flag in problem.flags)
    if as_json:
        flagged = [
            {"id": id, "flags": problem_set.by_id[id].flags, "findings": [one._asdict() for one in found]}
            for id, found in findings.items()
        ]
        print_json(
            {
                "problem_set": problem_set.name,
                "version": problem_set.version,
                "simulated": problem_set.simulated,
                "problems": len(problem_set),
                "counts": dict(counts.most_common()),
                "flagged": flagged,
            }
        )
        return
    if findings:
        print_table(("id", "flag", "why"), ((id, *one) for id, found in findings.items() for one in found))
        print()
        print_table(("flag", "problems"), counts.most_common())
        print()
    kind = "simulated problems" if problem_set.simulated else "problems"
    print(f"{problem_set.name}: {len(findings):,} of {len(problem_set):,} {kind} are flagged.")
