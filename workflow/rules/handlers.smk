# What is checked before the first job, and printed after the last.

import time

STARTED = time.time()
TABLE = RUN.markdown_file


def check_before_starting():
    from usps_srm.planning import preflight

    try:
        STORE.check()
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
    logs = [log for log in RUN.log_folder.rglob("*.log") if log.stat().st_mtime >= STARTED]
    for message in dict.fromkeys(filter(None, map(error_in, sorted(logs)))):
        print(f"\nError: {message}", file=sys.stderr)
    if is_table_wanted() and TABLE.exists() and not is_table_current():
        print(f"\n{TABLE} is still that of an earlier run.", file=sys.stderr)


def error_in(log):
    text = log.read_text(encoding="utf-8", errors="replace").rstrip()
    if "Traceback (most recent call last)" in text:
        return f"{text.splitlines()[-1]} (the traceback is in {log})"
    return text.partition("\nError: ")[2].strip()


def is_table_wanted():
    return any(job.rule.name == "tabulate_errors" for job in workflow.dag.jobs)


def is_table_current():
    return all(job.rule.name != "tabulate_errors" for job in workflow.dag.needrun_jobs())


def print_table():
    if is_table_wanted():
        print(f"\n{TABLE.read_text(encoding='utf-8')}")
        for warning in RUN.data().warnings:
            print(f"Warning: {warning}")
        print(f"All results are in {RUN.folder}/.")
