/* This header is C, since the drop-ins need it too. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Whether the process has privileges that its user lacks, and so can't trust its environment. */
int hashjit_is_privileged(void);

#ifdef __cplusplus
}
#endif
