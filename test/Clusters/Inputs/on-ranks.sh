#!/bin/bash
# Usage: on-ranks.sh COUNT PROGRAM [ARGUMENT...]
# Runs ranks on this machine alone, through shared memory, with a thread each.
set -euo pipefail
count=$1
shift

export OMP_NUM_THREADS=${OMP_NUM_THREADS:-1}
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
exec timeout 120 mpirun -n "$count" --host "localhost:$count" --oversubscribe \
  --bind-to none --mca plm isolated --mca oob_tcp_if_include lo --mca pml ob1 \
  --mca btl self,vader --mca mpi_yield_when_idle 1 \
  --mca odls_base_sigkill_timeout 0 "$@"
