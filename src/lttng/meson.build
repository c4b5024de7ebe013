sources += files(
  'prio_history.c',
  'sched_lami.c',
  'sched_text.c',
)
