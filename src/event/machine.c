#include "event/machine.h"

#include "base/text.h"

void machine_add_facts(struct machine_facts *machine, struct span lines)
{
	while (!span_is_empty(lines)) {
		struct span value = span_split(&lines, '\n');
		struct span key = span_split(&value, '\t');

		map_put(&machine->values, hash_bytes(key.start, span_length(key)),
			names_intern(machine->names, value));
	}
}

const char *machine_fact(const struct machine_facts *machine, const char *key_format, ...)
{
	SCOPED(text) key = { 0 };
	va_list arguments;

	if (!machine || !machine->values.count)
		return NULL;
	va_start(arguments, key_format);
	text_vprintf(&key, key_format, arguments);
	va_end(arguments);
	return names_text(machine->names,
			  map_get(&machine->values, hash_bytes(key.items, key.count)));
}
