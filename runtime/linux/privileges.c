#include "runtime/privileges.h"

#include <sys/auxv.h>

int hashjit_is_privileged(void) { return getauxval(AT_SECURE) != 0; }
