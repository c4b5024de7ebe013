/* Finds the module that held an address at a given time, and the function in it. */
#include "base/sort.h"
#include "formats/uftrace/index.h"

static uint64_t symbol_base(const struct uftrace_index *index, const struct mapping *mapping)
{
	return index->relative_symbols ? mapping->start : 0;
}

/* A library ends with its symbols, or at the latest where another starts. */
static uint64_t library_end(struct uftrace_index *index, const struct program_run *run,
			    const struct mapping *library)
{
	const struct module *module = uftrace_module(index, library->module);
	uint64_t end = UINT64_MAX;

	if (module->end)
		return symbol_base(index, library) + module->end;
	foreach (other, &run->mappings)
		if (other->start > library->start)
			end = MIN(end, other->start);
	return end;
}

/* A process has the libraries that it opened, and those that its parent had at the fork. */
static bool is_in_process(const struct uftrace_index *index, const struct mapping *mapping,
			  int32_t pid)
{
	const struct task *opener = uftrace_task(index, mapping->opened_by);
	const struct task *process = uftrace_task(index, pid);

	for (size_t generation = 0; opener && process && generation < index->tasks.count;
	     generation++) {
		if (process->pid == opener->pid)
			return true;
		if (process->parent == TID_NONE || process->start_ns < mapping->since_ns)
			return false;
		process = uftrace_task(index, process->parent);
	}
	return true;
}

static bool holds(struct uftrace_index *index, const struct program_run *run,
		  struct mapping *mapping, int32_t pid, uint64_t address)
{
	if (address < mapping->start)
		return false;
	if (!mapping->end)
		mapping->end = library_end(index, run, mapping);
	return address < mapping->end && is_in_process(index, mapping, pid);
}

/* uftrace does not record dlclose(), so a library stays until another is loaded in its place. */
static const struct mapping *find_mapping(struct uftrace_index *index,
					  const struct program_run *run, int32_t pid,
					  int64_t time_ns, struct known_name *name)
{
	uint64_t address = name->address;
	struct mapping *mappings = run->mappings.items;
	size_t high = FIRST_WHERE(i, 0, run->mappings.count, mappings[i].since_ns > time_ns);
	size_t low = high;

	while (high < run->mappings.count && !holds(index, run, &mappings[high], pid, address))
		high++;
	if (high < run->mappings.count)
		name->until_ns = mappings[high].since_ns;
	while (low && !holds(index, run, &mappings[low - 1], pid, address))
		low--;
	if (!low)
		return NULL;
	name->since_ns = mappings[low - 1].since_ns;
	return &mappings[low - 1];
}

void uftrace_name(struct uftrace_index *index, const struct program_run *run, int32_t pid,
		  int64_t time_ns, struct known_name *name, struct error *damage)
{
	const struct mapping *mapping = run ? find_mapping(index, run, pid, time_ns, name) : NULL;
	SCOPED(text) text = { 0 };
	const char *symbol = NULL;

	if (mapping) {
		struct module *module = uftrace_module(index, mapping->module);

		if (!module->has_symbols)
			error_set_first(damage, "%.100s.sym is missing", basename(module->path));
		symbol = symbol_table_find(&module->functions,
					   name->address - symbol_base(index, mapping), UINT64_MAX);
	}
	if (symbol)
		demangle(&text, symbol);
	name->name = symbol ? names_intern(index->names, text_span(&text)) :
			      names_intern_address(index->names, name->address);
}
