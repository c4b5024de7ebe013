sources += files(
  'actor_text.c',
  'columns.c',
  'csv.c',
  'escape.c',
  'event_text.c',
  'grid.c',
  'json.c',
  'listing.c',
  'output.c',
  'paragraph.c',
  'table.c',
  'units.c',
)
