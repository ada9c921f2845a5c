# Vapnik (1991) on the USPS digits. Run `snakemake --cores N`.
#
# fetch -> prepare -> validate -> select -> fit -> score -> table, studies, report -> MLflow
#                     (training digits only)       (the first to read the test labels)


configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/rules/interpreter.smk"
include: "workflow/rules/common.smk"
include: "workflow/rules/handlers.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/methods.smk"
include: "workflow/rules/table.smk"
include: "workflow/rules/theory.smk"
include: "workflow/rules/local.smk"
include: "workflow/rules/rejection.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/tracking.smk"
include: "workflow/rules/software.smk"


rule all:
    default_target: True
    input:
        TABLE_FILES,
        STUDY_FILES,
        REPORT_FILES,
        TRACKING_FILES,


onstart:
    check_before_starting()


onsuccess:
    print_table()


onerror:
    print_errors()
