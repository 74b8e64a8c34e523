__use_yte__: true
__definitions__:
  - from linmed.pipeline.cluster import status_command
executor: slurm
jobs: 20
cores: 2 # for each job; `--cores` changes it
local-cores: 2
retries: 2 # each with twice the memory and time
latency-wait: 120
slurm-status-command: ?status_command()
slurm-init-seconds-before-status-checks: 5
seconds-between-status-checks: 5
