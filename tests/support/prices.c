/*
 * A program for stacks to run through. It prints what perf would sample in update_prices: the
 * registers and the top of the stack, and then the return addresses and its mappings.
 */
#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

#define STACK_SIZE 1024

static char stack[STACK_SIZE];
static ucontext_t context;
static void *returns[16];
static int count;

__attribute__((noinline)) static int update_prices(void)
{
	getcontext(&context);
	memcpy(stack, (void *)context.uc_mcontext.gregs[REG_RSP], sizeof(stack)); /* NOLINT */
	count = backtrace(returns, 16); /* the line of the sample */
	return count;
}

__attribute__((noinline)) static int serve_request(void)
{
	return update_prices() + 1;
}

int main(void)
{
	const greg_t *registers = context.uc_mcontext.gregs;
	char line[512];

	if (!serve_request())
		return 1;
	printf("%llx %llx %llx\n", registers[REG_RBP], registers[REG_RSP], registers[REG_RIP]);
	for (int i = 0; i < STACK_SIZE; i++)
		printf("%02x", stack[i] & 255);
	for (int i = 0; i < count; i++)
		printf("%c%p", i ? ' ' : '\n', returns[i]);
	putchar('\n');
	FILE *maps = fopen("/proc/self/maps", "r");
	while (maps && fgets(line, sizeof(line), maps))
		fputs(line, stdout);
	return !maps || fclose(maps);
}
