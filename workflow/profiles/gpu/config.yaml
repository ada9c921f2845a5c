# Training and local fits take one GPU each, as with device=cuda. Alone it runs on this machine;
# after `--profile slurm`, on the cluster.

resources:
  gpu: 1
