/* Chooses an instance's events, and copies what the kernel says of them. */
#include "record/kernel.h"

#include "event/catalog.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <tracefs.h>

struct chooser {
	struct tracefs_instance *instance;
	const struct globs *extra;
	bool is_light;
	int64_t highest_id;
	bool *matched; /* by extra */
	bool has_switches;
};

/* An event that the user names is taken whole, with no filter. */
static bool enable_if_wanted(struct chooser *chooser, const char *system, const char *event)
{
	const struct catalog_entry *entry = catalog_named(span_of(event));
	SCOPED(text) name = { 0 };
	bool wanted = entry && entry->recorded_from && strcmp(entry->recorded_from, system) == 0 &&
		      !(chooser->is_light && entry->is_not_light);
	const char *filter = wanted ? entry->record_filter : NULL;

	text_printf(&name, "%s:%s", system, event);
	for (size_t i = 0; i < chooser->extra->count; i++) {
		const char *glob = chooser->extra->items[i];

		if (glob_matches(glob, system) || glob_matches(glob, event) ||
		    glob_matches(glob, text_string(&name))) {
			wanted = chooser->matched[i] = true;
			filter = NULL;
		}
	}
	if (filter)
		tracefs_event_file_write(chooser->instance, system, event, "filter", filter);
	return wanted &&
	       tracefs_event_file_write(chooser->instance, system, event, "enable", "1") > 0;
}

/* Takes text that the library has read. */
static bool add_file(struct text *out, char *content)
{
	if (content)
		dat_add_sized(out, span_of(content), 8);
	free(content);
	return content != NULL;
}

/* Adds the system's formats after their count. ftrace's own, such as a stack, cannot be enabled. */
static uint32_t add_system(struct chooser *chooser, const char *system, struct text *out)
{
	char **events = tracefs_system_events(NULL, system);
	bool is_ftrace = strcmp(system, "ftrace") == 0;
	SCOPED(text) formats = { 0 };
	uint32_t count = 0;

	for (char **event = events; event && *event; event++) {
		if (!is_ftrace && !enable_if_wanted(chooser, system, *event))
			continue;
		char *format = tracefs_event_file_read(NULL, system, *event, "format", NULL);
		int64_t id = 0;

		span_int_after(span_of(format ?: ""), "\nID:", &id);
		chooser->highest_id = MAX(chooser->highest_id, id);
		chooser->has_switches |= strcmp(*event, "sched_switch") == 0;
		count += add_file(&formats, format);
	}
	if (count && !is_ftrace)
		dat_add_string(out, system);
	if (count || is_ftrace)
		dat_add_number(out, count, 4);
	text_add_span(out, text_span(&formats));
	tracefs_list_free(events);
	return count;
}

/* A system of our own, with the event that says that a stack is a sample. */
static void add_own_system(uint16_t id, struct text *out)
{
	SCOPED(text) format = { 0 };

	text_printf(&format,
		    "name: cpu_sample\nID: %u\nformat:\n"
		    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
		    "\tfield:unsigned char common_flags;\toffset:2;\tsize:1;\tsigned:0;\n"
		    "\tfield:unsigned char common_preempt_count;\toffset:3;\tsize:1;\tsigned:0;\n"
		    "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n\n"
		    "print fmt: \"at the tick\"\n",
		    id);
	dat_add_string(out, "whylate");
	dat_add_number(out, 1, 4);
	dat_add_sized(out, text_span(&format), 8);
}

static void add_systems(struct chooser *chooser, struct description *description)
{
	struct text *out = &description->formats;
	char **systems = tracefs_event_systems(NULL);
	SCOPED(text) all = { 0 };
	uint32_t count = 0;

	add_system(chooser, "ftrace", out);
	for (char **system = systems; system && *system; system++)
		count += strcmp(*system, "ftrace") != 0 && add_system(chooser, *system, &all);
	description->sample_id = (uint16_t)(chooser->highest_id + 1);
	if (!chooser->is_light)
		add_own_system(description->sample_id, &all);
	dat_add_number(out, count + !chooser->is_light, 4);
	text_add_span(out, text_span(&all));
	tracefs_list_free(systems);
}

static bool add_headers(struct tracefs_instance *instance, struct description *description)
{
	char *page = tracefs_instance_file_read(instance, "events/header_page", NULL);

	description->form.size =
		page ? page_layout_parse(&description->form.layout, span_of(page)) : 0;
	dat_add_string(&description->formats, "header_page");
	add_file(&description->formats, page);
	dat_add_string(&description->formats, "header_event");
	return add_file(&description->formats,
			tracefs_instance_file_read(instance, "events/header_event", NULL)) &&
	       description->form.size;
}

/* Only functions are kept, as events hold no other addresses. They are a third of kallsyms. */
static void add_symbols(struct text *out)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	AUTO_FREE char *line = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0) {
		const char *type = strchr(line, ' ');

		if (type && type[1] && strchr("tTwW", type[1]) &&
		    !span_starts(span_of(type + 2), " __pfx_"))
			text_add(out, line);
	}
	if (file)
		fclose(file);
}

bool kernel_formats_enable(struct tracefs_instance *instance, struct kernel_order order,
			   struct description *description, struct text *notes, struct error *err)
{
	const struct globs *extra = order.extra;
	struct chooser chooser = { instance, extra, order.evidence == EVIDENCE_LIGHT };
	struct utsname system;

	if (!add_headers(instance, description))
		return error_set(err, "cannot read how this kernel lays out its trace buffer");
	chooser.matched = alloc_zeroed(extra->count, sizeof(bool));
	add_systems(&chooser, description);
	for (size_t i = 0; i < extra->count; i++)
		if (!chooser.matched[i])
			text_printf(notes, "this kernel has no event %s, so it is skipped\n",
				    extra->items[i]);
	free(chooser.matched);
	add_symbols(&description->symbols);
	AUTO_FREE char *strings = tracefs_instance_file_read(NULL, "printk_formats", NULL);
	text_add(&description->strings, strings ? strings : "");
	if (uname(&system) == 0)
		text_printf(&description->system, "%s %s %s %s", system.sysname, system.nodename,
			    system.release, system.machine);
	return chooser.has_switches ||
	       error_set(err, "this kernel has no sched_switch event to record");
}
