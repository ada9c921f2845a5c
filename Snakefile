# Vapnik (1991) on the USPS digits. Run `snakemake --cores N`.
#
# fetch -> prepare -> validate -> select -> fit -> score -> table, studies, report -> MLflow
#                     (training digits only)       (the first to read the test labels)
#
# src/usps_srm/workflow/steps.py lists each step's inputs and outputs. Add your own rules below.


configfile: workflow.current_basedir.join("config/config.yaml").get_path_or_uri(secret_free=True)


include: "workflow/rules/session.smk"
include: "workflow/rules/steps.smk"


rule all:
    default_target: True
    input:
        SESSION.files,


onstart:
    start_run()


onsuccess:
    finish_run()


onerror:
    SESSION.fail()
