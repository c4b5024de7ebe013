#include "rounds/sites.h"

#include "base/alloc.h"

#include <fnmatch.h>

unsigned site_of_function(const char *name)
{
	static const struct {
		const char *pattern;
		enum sleep_site site;
	} sites[] = {
		{ "*nanosleep*", SITE_POLL },
		{ "ep_poll*", SITE_POLL },
		{ "do_epoll_*", SITE_POLL },
		{ "do_select*", SITE_POLL },
		{ "do_sys_poll*", SITE_POLL },
		{ "do_poll*", SITE_POLL },
		{ "do_sigtimedwait*", SITE_POLL },
		{ "worker_thread*", SITE_POLL },
		{ "smpboot_thread_fn*", SITE_POLL },
		{ "do_wait", SITE_CHILD },
		{ "kernel_clone*", SITE_CHILD },
		{ "_do_fork*", SITE_CHILD },
		{ "*mutex_lock*", SITE_LOCK },
		{ "*rwsem_down_*", SITE_LOCK },
		{ "*rt_mutex_*", SITE_LOCK },
		{ "*rtlock_slowlock*", SITE_LOCK },
		{ "futex_lock_pi*", SITE_LOCK },
		{ "locks_lock_inode_wait*", SITE_LOCK },
		{ "flock_lock_inode_wait*", SITE_LOCK },
		{ "do_lock_file_wait*", SITE_LOCK },
		{ "fcntl_setlk*", SITE_LOCK },
		{ "*pipe_write*", SITE_PIPE },
		{ "sock_alloc_send_pskb*", SITE_PIPE },
		{ "sk_stream_wait_memory*", SITE_PIPE },
		{ "unix_wait_for_peer*", SITE_PIPE },
		/* The first is inlined into the second, which has no other sleep in state S. */
		{ "do_freezer_trap*", SITE_FREEZER },
		{ "get_signal", SITE_FREEZER },
	};

	for (size_t i = 0; i < COUNT_OF(sites); i++)
		if (fnmatch(sites[i].pattern, name, 0) == 0)
			return sites[i].site;
	return SITE_UNKNOWN;
}

unsigned handler_runs_timers(const char *name)
{
	return strcasestr(name, "timer") != NULL;
}
