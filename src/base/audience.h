/* Who may read a trace besides its owner, so that no file made from it lets more people in. */
#pragma once

#include <sys/types.h>

/* Zeroed is the owner alone. */
struct audience {
	enum { AUDIENCE_OWNER, AUDIENCE_GROUP, AUDIENCE_EVERYONE } reach;
	gid_t group; /* for AUDIENCE_GROUP */
};

/* Leaves those who may also read this open file, or enter this folder. */
void audience_narrow(struct audience *audience, int fd);
/* The permission bits that this open file may have without reaching further. */
mode_t audience_allowed_mode(const struct audience *audience, int fd);
