sources += files(
  'cmd_blame.c',
  'cmd_check.c',
  'cmd_diff.c',
  'cmd_events.c',
  'cmd_export.c',
  'cmd_flame.c',
  'cmd_hist.c',
  'cmd_info.c',
  'cmd_log.c',
  'cmd_lttng.c',
  'cmd_record.c',
  'cmd_stats.c',
  'cmd_summary.c',
  'cmd_top.c',
  'cmd_view.c',
  'cmd_why.c',
  'commands.c',
  'completions.c',
  'help.c',
  'lttng_options.c',
  'messages.c',
  'options.c',
  'output_file.c',
  'parser.c',
  'program.c',
  'run.c',
  'values.c',
)

if tracefs.found()
  sources += files('record_all.c', 'record_watch.c', 'recording.c')
endif

if httpd.found()
  sources += files('serving.c')
endif
