#include "cli/program.h"

int main(int argc, char **argv)
{
	return whylate_main(argc, argv);
}
