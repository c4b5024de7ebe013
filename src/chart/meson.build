sources += files(
  'chart.c',
  'chart_cpus.c',
  'chart_events.c',
  'chart_intervals.c',
  'chart_lanes.c',
  'chart_pieces.c',
  'server.c',
)
