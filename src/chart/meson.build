sources += files(
  'chart.c',
  'chart_cpus.c',
  'chart_events.c',
  'chart_intervals.c',
  'chart_lanes.c',
  'chart_pieces.c',
  'page_answer.c',
  'page_api.c',
  'page_file.c',
  'page_json.c',
  'server.c',
  'viewer.c',
)
