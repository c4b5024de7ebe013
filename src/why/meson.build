sources += files(
  'advice.c',
  'answer.c',
  'call_answer.c',
  'callees.c',
  'cause_totals.c',
  'chosen_stretch.c',
  'delays.c',
  'diagnosis.c',
  'inheritance.c',
  'interval_question.c',
  'parts.c',
  'path.c',
  'verdict.c',
  'wait_pool.c',
  'why.c',
)
subdir('causes')
