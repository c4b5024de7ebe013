/* Input that can be read only once, such as a pipe or the kernel's trace_pipe. */
#include "formats/input.h"

#include "base/nanos.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define CHUNK_SIZE ((size_t)1 << 16)
/* timeout(1) signals the program and then its group, which must count as one Ctrl-C. */
#define REPEATED_SIGNAL_NS (20 * NS_PER_MS)
/* A pipe's writer gets the same Ctrl-C, and may have last data to write, as perf record does. */
#define WRITER_SILENCE_MS 200
#define WRITER_GRACE_NS NS_PER_S

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
	(void)number;
	interrupted = true;
}

static int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* False at the end, or with the error set. */
static bool spool_chunk(struct input *input, int fd, struct error *err)
{
	uint8_t chunk[CHUNK_SIZE];
	ssize_t size = read(fd, chunk, sizeof(chunk));

	if (size < 0)
		return errno == EINTR || error_set(err, "%s", strerror(errno));
	input->copied_size += (size_t)size;
	return size && input_spool(input, chunk, (size_t)size, err);
}

static void spool_last_data(struct input *input, int fd, struct error *err)
{
	int64_t deadline_ns = now_ns() + WRITER_GRACE_NS;
	struct pollfd writer = { fd, POLLIN };
	struct stat status;

	if (fstat(fd, &status) != 0 || !(S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
		return;
	while (now_ns() < deadline_ns && poll(&writer, 1, WRITER_SILENCE_MS) > 0 &&
	       spool_chunk(input, fd, err))
		continue;
}

bool stream_spool(struct input *input, int fd, struct error *err)
{
	struct error failure = { { 0 } };
	struct sigaction before;

	interrupted = false;
	sigaction(SIGINT, NULL, &before);
	/* Without SA_RESTART, so that it ends a read that waits. */
	if (before.sa_handler != SIG_IGN)
		sigaction(SIGINT, &(struct sigaction){ .sa_handler = note_interrupt }, NULL);
	while (!interrupted && spool_chunk(input, fd, &failure))
		continue;
	if (interrupted)
		nanosleep(&(struct timespec){ 0, REPEATED_SIGNAL_NS }, NULL);
	sigaction(SIGINT, &before, NULL);
	input->interrupted = interrupted;
	if (interrupted && !error_is_set(&failure))
		spool_last_data(input, fd, &failure);
	return !error_is_set(&failure) || error_set(err, "%s", failure.text);
}
