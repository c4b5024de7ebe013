sources += files(
  'attr.c',
  'header.c',
  'index.c',
  'reader.c',
  'scan.c',
  'side_records.c',
)
