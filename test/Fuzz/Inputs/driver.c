// Runs each generated program in a process of its own, so that a crash or a
// hang is blamed on the right one. Prints "seed N", then a line for each case.

#include "driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TimeLimitSeconds = 30 };

int main(void) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (const struct Program *program = programs; program->run; program++) {
    printf("seed %ld\n", program->seed);
    // Only the process that mpirun has started can use the ranks.
    bool isInJob = getenv("NU_IN_MPI_JOB");
    pid_t child = isInJob ? 0 : fork();
    if (child == 0) {
      alarm(TimeLimitSeconds);
      resetBuffers(program->seed, program->seed % 3 == 0);
      program->run();
      if (isInJob)
        continue;
      return 0;
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
      abort();
    if (WIFSIGNALED(status))
      printf("died: %s\n", strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
      printf("died: status %d\n", WEXITSTATUS(status));
  }
  return 0;
}
