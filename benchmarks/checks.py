"""Prints each measured figure beside its requirement, and exits with 1 if any is missed."""

missed = []


def check(label, value, holds, requirement):
    shown = f"{value:.4g}" if isinstance(value, float) else value
    print(f"{'ok  ' if holds else 'MISS'} {label}: {shown} (needs {requirement})", flush=True)
    if not holds:
        missed.append(label)


def at_least(label, value, least):
    check(label, value, value >= least, f"at least {least}")


def at_most(label, value, most):
    check(label, value, value <= most, f"at most {most}")


def finish():
    raise SystemExit(f"Missed: {'; '.join(missed)}" if missed else 0)
