# One environment serves all rules: under `--sdm conda`, the one that environment.yml creates.

for RULE in workflow.rules:
    if RULE.is_shell:
        # Snakemake calls conda for any named environment, even when it does not use it.
        RULE.conda_env = verbatim("usps-srm" if USES_CONDA else None)
