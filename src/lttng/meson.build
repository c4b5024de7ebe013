sources += files(
  'prio_history.c',
  'sched_lami.c',
  'sched_layout.c',
  'sched_report.c',
  'sched_text.c',
)
