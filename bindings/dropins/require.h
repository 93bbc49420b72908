/* The way out for functions whose signatures have no room for an error. */
#pragma once

#include <hashjit/hashjit.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require_ok(int status, const char* function) {
  if (status == HASHJIT_OK) return;
  fprintf(stderr, "%s: %s\n", function, hashjit_last_error());
  abort();
}
