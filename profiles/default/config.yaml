# Snakemake applies this to every run. The command line overrides it.

# Each run locks its own folder instead, and the system frees that lock after a kill.
nolock: true
rerun-incomplete: true
# The default scheduler starts a solver for every job. With one thread a job, this one does as well.
scheduler: greedy
