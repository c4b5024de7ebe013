#include "record/sampler.h"

#include "record/block_filter.h"
#include "symbols/unwind.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <tracefs.h>
#include <unistd.h>

/* Enough to unwind out of the C library and through a few frames of the program. */
#define STACK_COPY_SIZE 2048

struct cpu_buffer {
	int fd; /* of the event that owns it */
	struct perf_event_mmap_page *head;
};

struct sampler {
	ARRAY(int) fds;
	unsigned cpus;
	struct cpu_buffer *buffers;
	size_t page_size;
	size_t buffer_size;
	struct perf_attrs attrs;
	struct block_filter *block_filter; /* or NULL */
	struct map probes;		   /* their places plus one, by the ids of their samples */
};

static struct perf_event_attr attr_of(const struct probe *probe, bool is_first)
{
	AUTO_FREE char *id = tracefs_event_file_read(NULL, probe->system, probe->event, "id", NULL);
	struct utsname system;
	uint64_t registers = uname(&system) == 0 ? unwind_registers(system.machine) : 0;

	return (struct perf_event_attr){
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(struct perf_event_attr),
		.config = id ? strtoull(id, NULL, 10) : 0,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN |
			       (registers ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0),
		.disabled = 1,
		.mmap = is_first,
		.mmap2 = is_first,
		.build_id = is_first,
		.comm = is_first,
		.comm_exec = is_first,
		.task = is_first,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.sample_regs_user = registers,
		.sample_stack_user = probe->copies_stack ? STACK_COPY_SIZE : 0,
		/* The buffers are read at intervals, so no interrupt needs to wake us. */
		.watermark = 1,
		.wakeup_watermark = UINT32_MAX,
	};
}

static int open_event(struct perf_event_attr *attr, unsigned cpu)
{
	int fd = (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);

	/* Build ids came with Linux 5.12. */
	if (fd >= 0 || errno != EINVAL || !attr->build_id)
		return fd;
	attr->build_id = 0;
	return (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool attach_buffer(struct sampler *sampler, struct cpu_buffer *buffer, int fd)
{
	if (buffer->head)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, buffer->fd) == 0;
	void *mapped = mmap(NULL, sampler->page_size + sampler->buffer_size, PROT_READ | PROT_WRITE,
			    MAP_SHARED, fd, 0);
	if (mapped != MAP_FAILED)
		*buffer = (struct cpu_buffer){ fd, mapped };
	return buffer->head;
}

/* Sets errno if it fails. An event whose filter is refused is never enabled. */
static bool open_probe(struct sampler *sampler, const struct probe *probe, size_t place)
{
	struct perf_event_attr attr = attr_of(probe, place == 0);
	struct block_filter *bpf = place == 0 ? sampler->block_filter : NULL;

	if (bpf) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_BPF_OUTPUT;
	}
	errno = ENOENT;
	for (unsigned cpu = 0; attr.config && cpu < sampler->cpus; cpu++) {
		int fd = open_event(&attr, cpu);
		uint64_t id;

		if (fd < 0 && errno == ENODEV) /* the CPU is offline */
			continue;
		if (fd < 0)
			return false;
		bool is_filtered = bpf ? block_filter_connect(bpf, cpu, fd) :
					 ioctl(fd, PERF_EVENT_IOC_SET_FILTER, probe->filter) == 0;
		if (!is_filtered || ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0 ||
		    !attach_buffer(sampler, &sampler->buffers[cpu], fd)) {
			int failure = errno;

			close(fd);
			errno = failure;
			return false;
		}
		ARRAY_PUSH(&sampler->fds, fd);
		map_put(&sampler->probes, id, (uint32_t)place + 1);
	}
	if (!place)
		perf_attrs_add(&sampler->attrs, cursor_over(&attr, sizeof(attr), false),
			       (struct cursor){ 0 });
	return attr.config;
}

struct sampler *sampler_open(const struct probe *probes, size_t count, unsigned cpus,
			     size_t buffer_size, bool with_bpf, struct error *err)
{
	struct sampler *sampler = NEW(struct sampler);

	sampler->cpus = cpus;
	sampler->buffers = alloc_zeroed(cpus, sizeof(*sampler->buffers));
	sampler->page_size = (size_t)sysconf(_SC_PAGESIZE);
	for (sampler->buffer_size = sampler->page_size; sampler->buffer_size * 2 <= buffer_size;)
		sampler->buffer_size *= 2;
	if (with_bpf)
		sampler->block_filter = block_filter_attach(cpus);
	if (!open_probe(sampler, probes, 0)) {
		error_set(err, "perf_event_open failed: %s", strerror(errno));
		sampler_close(sampler);
		return NULL;
	}
	for (size_t i = 1; i < count; i++)
		open_probe(sampler, &probes[i], i);
	return sampler;
}

void sampler_close(struct sampler *sampler)
{
	if (!sampler)
		return;
	block_filter_detach(sampler->block_filter);
	for (unsigned cpu = 0; cpu < sampler->cpus; cpu++)
		if (sampler->buffers[cpu].head)
			munmap(sampler->buffers[cpu].head,
			       sampler->page_size + sampler->buffer_size);
	foreach (fd, &sampler->fds)
		close(*fd);
	free(sampler->fds.items);
	free(sampler->buffers);
	KEYED_CLEAR(&sampler->attrs.all);
	map_clear(&sampler->probes);
	free(sampler);
}

void sampler_set_enabled(struct sampler *sampler, bool on)
{
	foreach (fd, &sampler->fds)
		ioctl(*fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

static void read_buffer(const struct sampler *sampler, struct perf_event_mmap_page *head,
			int64_t until_ns, struct text *records)
{
	const struct perf_attr *attr = sampler_attr(sampler);
	const uint8_t *data = (uint8_t *)head + sampler->page_size;
	uint64_t end = __atomic_load_n(&head->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = head->data_tail;

	/* Records are aligned to 8 bytes, so no header is split by the buffer's end. */
	for (size_t size; tail < end; tail += size) {
		size_t at = tail % sampler->buffer_size;
		size_t start = records->count;

		size = perf_record_over(data + at, false).size;
		text_add_span(records, span_at(data + at, MIN(size, sampler->buffer_size - at)));
		text_add_span(records, span_at(data, size - (records->count - start)));
		struct perf_record record =
			perf_record_over((uint8_t *)records->items + start, false);
		if ((record.type == RECORD_SAMPLE ?
			     time_clamped(load_u64(record.bytes + attr->sample.time, false)) :
			     perf_trailer_time(attr, record)) > until_ns) {
			records->count = start;
			break;
		}
	}
	__atomic_store_n(&head->data_tail, tail, __ATOMIC_RELEASE);
}

void sampler_read(struct sampler *sampler, int64_t until_ns, struct text *records)
{
	for (unsigned cpu = 0; cpu < sampler->cpus; cpu++)
		if (sampler->buffers[cpu].head)
			read_buffer(sampler, sampler->buffers[cpu].head, until_ns, records);
}

const struct perf_attr *sampler_attr(const struct sampler *sampler)
{
	return sampler->attrs.all.items;
}

bool sampler_uses_bpf(const struct sampler *sampler)
{
	return sampler->block_filter;
}

size_t sampler_probe_of(const struct sampler *sampler, struct perf_record sample)
{
	return map_get(&sampler->probes,
		       load_u64(sample.bytes + sampler_attr(sampler)->sample.id, false)) -
	       1;
}
