#include "runtime/privileges.h"

#include <unistd.h>

int hashjit_is_privileged(void) { return issetugid(); }
