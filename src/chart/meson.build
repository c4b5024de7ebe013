sources += files(
  'chart.c',
  'chart_cpus.c',
  'chart_events.c',
  'chart_intervals.c',
  'chart_rounds.c',
  'chart_services.c',
  'chart_tracks.c',
  'detailed_stretches.c',
  'flame_page.c',
  'json_values.c',
  'page_answer.c',
  'page_answers.c',
  'page_api.c',
  'page_chunks.c',
  'page_events.c',
  'page_file.c',
  'page_json.c',
  'page_pieces.c',
  'page_stacks.c',
  'viewer.c',
)

if httpd.found()
  sources += files('server.c')
endif
