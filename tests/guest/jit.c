/* Spins for ever in code that it has generated, and lists that code as a JIT compiler does. */
#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(void)
{
	static const uint8_t jump_to_itself[] = { 0xeb, 0xfe };
	void *code = mmap(NULL, sizeof(jump_to_itself), PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void (*spin)(void);
	char path[32];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "w");
	if (code == MAP_FAILED || !map)
		err(1, "jit");
	fprintf(map, "%lx %zx generated_spin\n", (unsigned long)code, sizeof(jump_to_itself));
	fclose(map);
	memcpy(code, jump_to_itself, sizeof(jump_to_itself));
	memcpy((void *)&spin, (void *)&code, sizeof(spin));
	spin();
}
