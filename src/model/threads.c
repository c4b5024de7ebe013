#include "model/threads.h"

NOINLINE struct thread *threads_find_slowly(const struct threads *threads, int32_t tid)
{
	uint32_t id = map_get(&threads->by_tid, (uint32_t)tid);

	return id ? threads_at(threads, id) : NULL;
}

void threads_claim(struct threads *threads, int32_t tid, struct thread *thread)
{
	map_put(&threads->by_tid, (uint32_t)tid, thread->id);
	threads->recent[(uint32_t)tid % RECENT_TIDS] = (struct claim){ thread, tid };
}

struct thread *threads_add(struct threads *threads, int32_t tid)
{
	uint32_t id = threads->limit++;

	if (id / THREAD_CHUNK == threads->chunks.count)
		ARRAY_PUSH(&threads->chunks,
			   alloc_resize(NULL, THREAD_CHUNK, sizeof(struct thread)));
	struct thread *thread = threads_at(threads, id);
	*thread = (struct thread){ .id = id,
				   .actor = actor_of(id ? ACTOR_THREAD : ACTOR_IDLE, id),
				   .tid = tid,
				   .live_tid = tid,
				   .pid = TID_NONE,
				   .founder = tid,
				   .prio = PRIO_NONE,
				   .now = { .cpu = CPU_NONE } };
	if (id < threads->foreseen.count && threads->foreseen.items[id].tid == tid) {
		thread->pid = threads->foreseen.items[id].pid;
		thread->founder = threads->foreseen.items[id].founder;
	}
	if (id)
		threads_claim(threads, tid, thread);
	return thread;
}

static void remove_all(struct threads *threads)
{
	while (threads->limit) {
		struct thread *thread = threads_at(threads, --threads->limit);

		free(thread->now.legs.items);
		free(thread->prios);
	}
	map_clear(&threads->by_tid);
	memset(threads->recent, 0, sizeof(threads->recent));
}

void threads_restart(struct threads *threads, bool foresee)
{
	threads->foreseen.count = 0;
	for (uint32_t id = 0; foresee && id < threads->limit; id++) {
		const struct thread *thread = threads_at(threads, id);

		ARRAY_PUSH(&threads->foreseen,
			   (struct identity){ thread->tid, thread->pid, thread->founder });
	}
	remove_all(threads);
	threads_add(threads, 0)->pid = 0;
}

void threads_finish(struct threads *threads)
{
	for (uint32_t id = threads->limit; id-- > 1;) {
		const struct thread *thread = threads_at(threads, id);

		if (thread->sibling && threads_at(threads, thread->sibling)->pid == TID_NONE)
			threads_at(threads, thread->sibling)->pid = thread->pid;
	}
	foreach_thread (thread, threads)
		if (thread->sibling && thread->pid == TID_NONE)
			thread->pid = threads_at(threads, thread->sibling)->pid;
}

void threads_clear(struct threads *threads)
{
	remove_all(threads);
	foreach (chunk, &threads->chunks)
		free(*chunk);
	free(threads->chunks.items);
	free(threads->foreseen.items);
}

void thread_add_prio(struct thread *thread, int16_t prio)
{
	if (prio == PRIO_NONE)
		return;
	thread->prio = prio;
	for (unsigned i = 0; i < thread->prio_count; i++)
		if (thread->prios[i] == prio)
			return;
	if (thread->prio_count == UINT8_MAX) /* the kernel has 141 */
		return;
	thread->prios = alloc_resize(thread->prios, thread->prio_count + 1U, sizeof(prio));
	thread->prios[thread->prio_count++] = prio;
}

/* In trace-cmd's short wording, spaces at the start of a name cannot be told from padding. */
static bool lost_leading_spaces(const char *known, const char *seen)
{
	return known[0] == ' ' && strcmp(known + strspn(known, " "), seen) == 0;
}

bool name_is_cut_from(struct span name, struct span full_name)
{
	const size_t length = SHORT_NAME_SIZE - 1;

	return span_length(name) == length && span_length(full_name) > length &&
	       (span_same(name, span_at(full_name.start, length)) ||
		span_same(name, span_at(full_name.end - length, length)));
}

name_id thread_uncut_name(const struct thread *thread, name_id comm, const struct names *names)
{
	return comm && thread->full_name &&
			       name_is_cut_from(span_of(names_text(names, comm)),
						span_of(names_text(names, thread->full_name))) ?
		       thread->full_name :
		       comm;
}

void thread_rename(struct thread *thread, name_id comm, const struct names *names)
{
	if (!comm || (thread->named && lost_leading_spaces(names_text(names, thread->comm),
							   names_text(names, comm))))
		return;
	thread->logged_comm = comm;
	thread->comm = thread_uncut_name(thread, comm, names);
	if (!thread->named)
		thread->first_comm = thread->comm;
	thread->named = true;
}
