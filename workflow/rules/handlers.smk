# What is checked before the first job, and printed after the last.

import time

STARTED = time.time()


def check_before_starting():
    from usps_srm.planning import preflight

    try:
        preflight.check_own_methods(PLAN)
        if not workflow.non_local_exec:
            preflight.check_device(PLAN)
        elif " " in sys.executable:
            raise UserError(
                f"Snakemake cannot start {PYTHON} on a cluster, as its path holds a space. "
                "Install into a folder without one, or into the working folder."
            )
    except UserError as error:
        sys.exit(f"Error: {error}")


def print_errors():
    """Snakemake's account of a failed job buries its message, and a cluster never shows it."""
    logs = [log for log in Path(LOGS).rglob("*.log") if log.stat().st_mtime >= STARTED]
    texts = [log.read_text(encoding="utf-8", errors="replace") for log in sorted(logs)]
    for message in dict.fromkeys(text.partition("\nError: ")[2].strip() for text in texts):
        if message:
            print(f"\nError: {message}", file=sys.stderr)


def print_table():
    table = Path(RESULTS, "error_table.md")
    if table.exists():
        print(f"\n{table.read_text(encoding='utf-8')}\nAll results are in {RESULTS}/.")
