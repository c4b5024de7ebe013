sources += files(
  'demangle.c',
  'kernel.c',
  'table.c',
)
