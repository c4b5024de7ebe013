sources += files(
  'bundle.c',
  'coverage.c',
  'index.c',
  'interned.c',
  'metadata.c',
  'packet.c',
  'reader.c',
  'samples.c',
  'schema.c',
  'writer.c',
)
