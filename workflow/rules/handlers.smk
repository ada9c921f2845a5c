# What is checked before the first job, shown during the run, and printed after the last job.

import time

from snakemake.exceptions import IncompleteFilesException, LockException, WorkflowError

from usps_srm.cli import endings
from usps_srm.cli.launch import PROGRESS_VARIABLE

STARTED = time.time()
WANTS_PROGRESS = bool(os.environ.pop(PROGRESS_VARIABLE, ""))  # `usps-srm run` and `make` do
PROGRESS = None
if WANTS_PROGRESS:
    hush_preamble()


def check_store():
    """Then `track` and `dashboard` are told where this run logs."""
    from usps_srm.tracking.choice import check_server_aside, note_choice

    STORE.check()
    if STORE.is_server and any(job.rule.name == "track_results" for job in workflow.dag.jobs):
        check_server_aside(STORE)
    note_choice(RUN, CONFIG.tracking_uri)


def check_before_starting():
    from usps_srm.workflow import preflight

    try:
        check_store()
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
    if PROGRESS:
        PROGRESS.begin()


@around_execution
def oversee(execute, executor):
    try:
        if WANTS_PROGRESS and does_jobs_unobserved(executor):
            execute_with_progress(execute, executor.common_settings.local_exec)
        else:
            execute()
    except LockException:
        sys.exit(endings.LOCKED)
    except IncompleteFilesException:
        sys.exit(endings.INCOMPLETE)


def execute_with_progress(execute, is_local):
    from usps_srm.cli.progress import Progress

    global PROGRESS
    PROGRESS = Progress(PLAN, job_states, workflow.cores if is_local else None)
    remarks = collect_remarks()
    try:
        with PROGRESS:
            execute()
    except KeyboardInterrupt:
        sys.exit(endings.STOPPED)
    except WorkflowError as error:
        if not is_schedulers_verdict(error):
            raise
        sys.exit(explain_failure(remarks))
    if not len(workflow.dag):
        print(f"Nothing to be done: {RUN.folder}/ is up to date.")
    print_results()


def explain_failure(remarks):
    failed = [task for task, state in job_states().items() if state == "failed"]
    if not (failed or executor_error()):
        return endings.STOPPED
    silent = {endings.silent_failure(task.rule, remarks.get(task.rule, "")) for task in failed}
    messages = endings.errors_in([task.log for task in failed], STARTED) or sorted(silent)
    print_errors([str(executor_error()), *messages] if executor_error() else messages)
    return f"\n{endings.MEND}\nSnakemake's output is in {PROGRESS.log}."


def print_errors_of_all_jobs():
    logs = set(RUN.log_folder.rglob("*.log")) - {RUN.log_file("snakemake")}
    print_errors(endings.errors_in(logs, STARTED))


def print_errors(messages):
    endings.print_errors(messages)
    is_table_old = any(job.rule.name == "tabulate_errors" for job in workflow.dag.needrun_jobs())
    if is_table_old and RUN.markdown_file.exists():
        print(f"\n{RUN.markdown_file} is still that of an earlier run.", file=sys.stderr)


def print_results():
    endings.print_results(RUN, {job.rule.name for job in workflow.dag.jobs})
