# snakemake --profile workflow/profiles/slurm \
#     --default-resources slurm_partition=PARTITION slurm_account=ACCOUNT
# docs/cluster.md explains the rest.

executor: slurm
jobs: 50
cores: 1 # of each submission, so the jobs of a group run one after another
local-cores: 2 # for the rules that stay on the submitting host
latency-wait: 60 # shared disks lag
retries: 1 # with twice the memory and time
keep-going: true
rerun-incomplete: true

slurm-status-command: squeue # which needs no accounting. sacct is asked about jobs that it misses
slurm-init-seconds-before-status-checks: 10
slurm-pass-command-as-script: true # else the shell expands a $ in a --config value

# Short jobs share a submission. A group never spans a selection, which runs on the submitting host.
groups:
  prepare_digits: prepare
  split_folds: prepare
  validate_knn: validate_on_pixels
  validate_nadaraya_watson: validate_on_pixels
  validate_max_margin: validate_on_pixels
  study_convergence: studies
  study_capacity: studies
  fit_structures: studies
group-components:
  validate_on_pixels: 6
  studies: 3
