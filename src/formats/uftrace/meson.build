sources += files(
  'index.c',
  'modules.c',
  'reader.c',
  'symbols.c',
)
