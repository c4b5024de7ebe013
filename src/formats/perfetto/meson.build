sources += files(
  'bundle.c',
  'index.c',
  'reader.c',
  'schema.c',
  'writer.c',
)
