sources += files(
  'attr.c',
  'header.c',
  'index.c',
  'reader.c',
  'scan.c',
  'scout.c',
  'side_records.c',
)
