executor: slurm
jobs: 20
cores: 2 # for each job; `--cores` changes it
local-cores: 2
retries: 2 # each with twice the memory and time
latency-wait: 120
# squeue works on every cluster, while sacct needs an accounting database.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
