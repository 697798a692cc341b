"""Usage: peak-memory.py MEBIBYTES COMMAND...

Runs a rank, and tells whether its resident memory stayed within the limit.
"""

import os
import resource
import subprocess
import sys

subprocess.run(sys.argv[2:], check=True, close_fds=False)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
verdict = "is within" if peak <= int(sys.argv[1]) else "exceeds"
rank = os.environ["OMPI_COMM_WORLD_RANK"]
print(f"rank {rank} {verdict} {sys.argv[1]} MiB, with {peak}")
