# Vapnik (1991) on the USPS digits. Run `snakemake --cores N`.
#
# fetch -> prepare -> validate -> select -> fit -> score -> table, studies, report -> MLflow
#                     (training digits only)       (the first to read the test labels)


configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/rules/workarounds.smk"
include: "workflow/rules/workarounds_slurm.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/handlers.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/methods.smk"
include: "workflow/rules/table.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/tracking.smk"


use_one_environment()
put_the_papers_rows_first()


rule all:
    default_target: True
    input:
        TABLE_FILES,
        STUDY_FILES,
        REPORT_FILES,
        RECEIPT,


onstart:
    check_before_starting()


onsuccess:
    print_results()


onerror:
    print_errors_of_all_jobs()
