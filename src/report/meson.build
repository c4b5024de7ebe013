sources += files(
  'chart_pieces.c',
  'escape.c',
  'event_text.c',
  'grid.c',
  'output.c',
  'paragraph.c',
  'row.c',
  'sched_lami.c',
  'sched_text.c',
  'table.c',
  'units.c',
)
