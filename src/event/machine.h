/* What `record` saved of the machine that no event shows. docs/record.md lists the keys. */
#pragma once

#include "base/names.h"

/* Zeroed but for `names`, it is empty. */
struct machine_facts {
	struct names *names;
	struct map values; /* by the hash of their key */
};

/* Takes lines of a key, a tab and a value. A later line replaces an earlier one. */
void machine_add_facts(struct machine_facts *machine, struct span lines);
/* NULL if it is not known. */
__attribute__((format(printf, 2, 3))) const char *machine_fact(const struct machine_facts *machine,
							       const char *key_format, ...);
