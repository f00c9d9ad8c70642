// An ordinary shared library. If a loader runs it, the process ends.

#include <unistd.h>

__attribute__((constructor)) static void initialise(void) { _exit(42); }
