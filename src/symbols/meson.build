sources += files(
  'binary.c',
  'demangle.c',
  'kallsyms.c',
  'kernel.c',
  'module_files.c',
  'modules.c',
  'spaces.c',
  'stacks.c',
  'table.c',
  'unwind.c',
)
