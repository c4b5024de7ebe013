sources += files(
  'escape.c',
  'event_text.c',
  'grid.c',
  'output.c',
  'paragraph.c',
  'row.c',
  'table.c',
  'units.c',
)
