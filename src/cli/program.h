#pragma once

/* All of the program, apart from main() so that a fuzzer can call it. Gives the exit status. */
int whylate_main(int argc, char **argv);
