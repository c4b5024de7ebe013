#include "base/audience.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/xattr.h>

/* With an access control list, the mode no longer tells who may read. */
static bool has_access_list(int fd)
{
	return fgetxattr(fd, "system.posix_acl_access", NULL, 0) > 0;
}

static struct audience audience_of(int fd)
{
	struct stat status;

	/* What comes through a pipe or from a device may be anyone's secret. */
	if (fstat(fd, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) ||
	    has_access_list(fd))
		return (struct audience){ AUDIENCE_OWNER };
	bool is_folder = S_ISDIR(status.st_mode);
	if (!(status.st_mode & (is_folder ? S_IXGRP : S_IRGRP)))
		return (struct audience){ AUDIENCE_OWNER };
	if (!(status.st_mode & (is_folder ? S_IXOTH : S_IROTH)))
		return (struct audience){ AUDIENCE_GROUP, status.st_gid };
	return (struct audience){ AUDIENCE_EVERYONE };
}

void audience_narrow(struct audience *audience, int fd)
{
	struct audience other = audience_of(fd);

	if (other.reach < audience->reach)
		*audience = other;
	else if (other.reach == AUDIENCE_GROUP && other.group != audience->group)
		audience->reach = AUDIENCE_OWNER;
}

mode_t audience_allowed_mode(const struct audience *audience, int fd)
{
	struct stat status;

	if (audience->reach == AUDIENCE_EVERYONE)
		return S_IRWXU | S_IRWXG | S_IRWXO;
	if (audience->reach == AUDIENCE_GROUP && fstat(fd, &status) == 0 &&
	    status.st_gid == audience->group && !has_access_list(fd))
		return S_IRWXU | S_IRWXG;
	return S_IRWXU;
}
