sources += files(
  'index.c',
  'reader.c',
  'symbols.c',
)
