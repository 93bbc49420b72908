#include "runtime/privileges.h"

/* Windows has no programs that take their owner's rights. */
int hashjit_is_privileged(void) { return 0; }
