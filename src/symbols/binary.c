#include "symbols/binary.h"

#include "symbols/table.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALLEST_PAGE ((uint64_t)4 << 10)
#define LARGEST_PAGE ((uint64_t)64 << 10)
/* Functions in assembly may state no size. */
#define UNSIZED_LIMIT 4096

struct binary {
	int fd;
	Elf *elf;
	struct text build_id;
	ARRAY(GElf_Phdr) segments; /* the loaded ones */
	struct binary *debug_file;
	bool has_read_symbols;
	struct symbol_table symbols;
	bool has_read_lines;
	Dwarf *dwarf;
};

static void read_headers(struct binary *binary)
{
	const uint8_t *id = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(binary->elf, (const void **)&id);
	GElf_Phdr segment;

	if (size > 0)
		text_add_hex(&binary->build_id, span_at(id, (size_t)size));
	text_string(&binary->build_id);
	for (int i = 0; i < UINT16_MAX && gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			ARRAY_PUSH(&binary->segments, segment);
}

struct binary *binary_open(const char *path)
{
	struct stat status;

	/* A trace can name any path, and merely opening a device or a pipe has effects. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return NULL;
	struct binary *binary = NEW(struct binary);
	binary->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	elf_version(EV_CURRENT);
	binary->elf = binary->fd < 0 ? NULL : elf_begin(binary->fd, ELF_C_READ, NULL);
	if (elf_kind(binary->elf) != ELF_K_ELF) {
		binary_close(binary);
		return NULL;
	}
	read_headers(binary);
	return binary;
}

void binary_close(struct binary *binary)
{
	for (struct binary *next; binary; binary = next) {
		next = binary->debug_file;
		dwarf_end(binary->dwarf);
		elf_end(binary->elf);
		if (binary->fd >= 0)
			close(binary->fd);
		text_clear(&binary->build_id);
		free(binary->segments.items);
		symbol_table_clear(&binary->symbols);
		free(binary);
	}
}

const char *binary_build_id(const struct binary *binary)
{
	return binary->build_id.count ? binary->build_id.items : "";
}

void binary_set_debug_file(struct binary *binary, struct binary *debug_file)
{
	binary->debug_file = debug_file;
}

const char *binary_debug_link(const struct binary *binary)
{
	GElf_Word checksum;

	return dwelf_elf_gnu_debuglink(binary->elf, &checksum);
}

bool binary_fits_mapping(const struct binary *binary, uint64_t offset, uint64_t size)
{
	foreach (segment, &binary->segments) {
		for (uint64_t page = SMALLEST_PAGE; page <= LARGEST_PAGE; page *= 4) {
			uint64_t end = (segment->p_offset + segment->p_filesz + page - 1) & -page;

			/* A file's first mapping takes the room of all its segments. */
			if ((segment->p_flags & PF_X) && offset == (segment->p_offset & -page) &&
			    (offset ? offset + size == end : size >= end))
				return true;
		}
	}
	return false;
}

bool binary_address_of(const struct binary *binary, enum offset_base base, uint64_t offset,
		       uint64_t *address)
{
	foreach (segment, &binary->segments) {
		const uint64_t origins[] = {
			[FROM_FILE_START] = segment->p_vaddr - segment->p_offset,
			[FROM_LOAD_ADDRESS] = binary->segments.items->p_vaddr & -SMALLEST_PAGE,
			[FROM_CODE_MAPPING] = segment->p_vaddr & -SMALLEST_PAGE,
			[FROM_ZERO] = 0,
		};

		*address = origins[base] + offset;
		if ((segment->p_flags & PF_X) && *address - segment->p_vaddr < segment->p_memsz)
			return true;
	}
	return false;
}

struct function_symbol {
	GElf_Sym symbol;
	const char *name;
	size_t place;
};

struct function_symbols {
	ARRAY(struct function_symbol);
};

static void gather_table(struct function_symbols *found, Elf *elf, Elf_Scn *section, size_t strings)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Ehdr header;
	GElf_Sym symbol;
	/* On 32-bit ARM, the lowest bit marks Thumb code. */
	bool is_arm = gelf_getehdr(elf, &header) && header.e_machine == EM_ARM;

	for (int i = 0; i < INT32_MAX && gelf_getsym(data, i, &symbol); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);
		const char *name = elf_strptr(elf, strings, symbol.st_name);

		symbol.st_value &= ~(uint64_t)is_arm;
		if ((type == STT_FUNC || type == STT_GNU_IFUNC) && symbol.st_shndx != SHN_UNDEF &&
		    name && *name)
			ARRAY_PUSH(found, (struct function_symbol){ symbol, name, found->count });
	}
}

static int rank_of_binding(const GElf_Sym *symbol)
{
	int binding = GELF_ST_BIND(symbol->st_info);

	return binding == STB_GLOBAL ? 0 : binding == STB_WEAK ? 2 : 1;
}

/* Of several names for one function, the one that perf shows comes first. */
static int compare_aliases(const void *a, const void *b)
{
	const struct function_symbol *left = a;
	const struct function_symbol *right = b;
	const int orders[] = {
		COMPARE(left->symbol.st_value, right->symbol.st_value),
		COMPARE(!left->symbol.st_size, !right->symbol.st_size),
		COMPARE(rank_of_binding(&left->symbol), rank_of_binding(&right->symbol)),
		COMPARE(strspn(left->name, "_"), strspn(right->name, "_")),
		COMPARE(strlen(right->name), strlen(left->name)),
	};

	for (size_t i = 0; i < COUNT_OF(orders); i++)
		if (orders[i])
			return orders[i];
	return COMPARE(left->place, right->place);
}

static void read_symbols(struct binary *binary)
{
	AUTO_FREE struct function_symbols found = { 0 };
	GElf_Shdr header;

	for (const struct binary *file = binary; file; file = file->debug_file)
		for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
			if (gelf_getshdr(section, &header) &&
			    (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
				gather_table(&found, file->elf, section, header.sh_link);
	ARRAY_SORT(&found, compare_aliases);
	foreach (function, &found) {
		const GElf_Sym *symbol = &function->symbol;
		uint64_t end = symbol->st_value + (symbol->st_size ?: UNSIZED_LIMIT);
		const struct function_symbol *next = function + 1;

		if (function != found.items && function[-1].symbol.st_value == symbol->st_value)
			continue;
		while (next < found.items + found.count &&
		       next->symbol.st_value == symbol->st_value)
			next++;
		symbol_table_add(&binary->symbols, symbol->st_value,
				 span_at(function->name, strcspn(function->name, "@")));
		if (next == found.items + found.count || next->symbol.st_value > end)
			symbol_table_add_end(&binary->symbols, end);
	}
	binary->has_read_symbols = true;
}

const char *binary_symbol(struct binary *binary, uint64_t address)
{
	if (!binary->has_read_symbols)
		read_symbols(binary);
	return symbol_table_find(&binary->symbols, address, UINT64_MAX);
}

/* Clang leaves out the table that dwarf_addrdie() searches. */
static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL) == 0;)
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
	return number;
}

/* The file from which the outermost inlined call around the address was made, or NULL. */
static const char *find_inlined_call(Dwarf_Die *unit, uint64_t address, int *line)
{
	AUTO_FREE Dwarf_Die *innermost = NULL;
	AUTO_FREE Dwarf_Die *scopes = NULL;
	int count = dwarf_getscopes(unit, address, &innermost) > 0 ?
			    dwarf_getscopes_die(innermost, &scopes) :
			    0;
	Dwarf_Files *files;

	while (count-- > 0) {
		if (dwarf_tag(&scopes[count]) != DW_TAG_inlined_subroutine ||
		    dwarf_getsrcfiles(unit, &files, NULL) != 0)
			continue;
		*line = (int)number_of(&scopes[count], DW_AT_call_line);
		return dwarf_filesrc(files, number_of(&scopes[count], DW_AT_call_file), NULL, NULL);
	}
	return NULL;
}

void binary_add_source(struct binary *binary, uint64_t address, struct text *out)
{
	Dwarf_Die unit;
	int line = 0;

	binary = binary->debug_file ?: binary;
	if (!binary->has_read_lines)
		binary->dwarf = dwarf_begin_elf(binary->elf, DWARF_C_READ, NULL);
	binary->has_read_lines = true;
	if (!binary->dwarf || !find_unit(binary->dwarf, address, &unit))
		return;
	const char *file = find_inlined_call(&unit, address, &line);
	if (!file) {
		Dwarf_Line *row = dwarf_getsrc_die(&unit, address);

		file = dwarf_lineno(row, &line) == 0 ? dwarf_linesrc(row, NULL, NULL) : NULL;
	}
	if (file && line > 0)
		text_printf(out, "%s:%d", basename(file), line);
}
